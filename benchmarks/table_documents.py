"""Makes up the documents that table.py reads: plain invoices, and dockets whose labels mislead."""

import csv
import random
import textwrap
from datetime import date, timedelta
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

INVOICE_FIELDS = [
    ("number", "What is the invoice number?", "text"),
    ("supplier", "Who sent this invoice?", "text"),
    ("customer", "Who is billed?", "text"),
    ("issued", "What is the invoice date?", "date"),
    ("due", "When is payment due?", "date"),
    ("subtotal", "What is the subtotal?", "money"),
    ("tax", "How much is the VAT?", "money"),
    ("total", "What is the total?", "money"),
    ("interest", "What is the interest rate on late payments?", "number"),
    ("order", "What is the purchase order number?", "text"),
]
DOCKET_FIELDS = [
    ("payer", "Who pays for the delivery?", "text"),
    ("order", "What is the customer's order number?", "text"),
    ("due", "When is payment due?", "date"),
    ("total", "What is the total to pay?", "money"),
    ("deposit", "How much is the deposit?", "money"),
]
_NAMES = ["Alder", "Brack", "Corvin", "Dunmore", "Elvet", "Farrow", "Garnock", "Hollin", "Ister"]
_TRADES = ["Joinery", "Foods", "Marine", "Textiles", "Glass", "Plastics", "Print", "Timber"]
_GOODS = [
    "Oak shelf",
    "Steel bracket",
    "Desk lamp",
    "Cable tray",
    "Fitting, per hour",
    "Wall panel",
]
_TERMS = (
    "Payment is due by {due:%d %B %Y}, by bank transfer to account {account}, quoting the invoice "
    "number. Late payments bear interest at {rate}% a month from the due date until they are paid. "
    "The goods remain the property of {supplier} until they have been paid for in full. Shortages "
    "and damage must be reported in writing within {days} days of delivery, after which the goods "
    "are taken to have been accepted. Returns need our written consent, must be in their original "
    "packing, and carry a restocking charge. Parts are guaranteed for twelve months from delivery, "
    "and labour for six; the guarantee does not cover wear, misuse or work done by others. Please "
    "send any question about this invoice to accounts@example.com, and tell us of a change of "
    "address as soon as you can. Thank you for your custom."
)


def write_fields(path: Path, fields: list[tuple[str, str, str]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("name", "question", "type"), *fields])
    return path


def _firm(draw: random.Random) -> str:
    return f"{draw.choice(_NAMES)}{draw.choice(['', 'ton', 'by', 'field'])} {draw.choice(_TRADES)}"


def _day(draw: random.Random) -> date:
    return date(2025, 1, 1) + timedelta(draw.randrange(365))


def invoice(seed: int) -> str:
    """A full page: about 1,600 characters."""
    draw = random.Random(seed)
    supplier, issued = f"{_firm(draw)} Ltd", _day(draw)
    items = [(draw.choice(_GOODS), draw.randint(1, 9), draw.randint(5, 400)) for _ in range(12)]
    net = sum(count * price for _, count, price in items)
    terms = _TERMS.format(
        due=issued + timedelta(30),
        account=draw.randrange(10**7, 10**8),
        rate=draw.randint(1, 4),
        supplier=supplier,
        days=draw.randint(3, 14),
    )
    lines = [supplier, f"{draw.randint(1, 90)} Mill Lane, Leeds", "", "INVOICE"]
    lines += [f"Invoice number: INV-{seed + 1000}", f"Invoice date: {issued:%d %B %Y}"]
    lines += [f"Bill to: {_firm(draw)} plc", f"Purchase order: PO-{draw.randrange(10**5)}", ""]
    lines += ["Item\tQuantity\tPrice\tAmount"]
    lines += [f"{name}\t{n}\t£{price:.2f}\t£{n * price:,.2f}" for name, n, price in items]
    lines += ["", f"Subtotal\t£{net:,.2f}", f"VAT at 20%\t£{net / 5:,.2f}"]
    return "\n".join([*lines, f"Total\t£{net * 1.2:,.2f}", "", *textwrap.wrap(terms, 95)])


def write_pdf(path: Path, text: str) -> None:
    canvas = Canvas(str(path))
    canvas.setFontSize(10)
    for row, line in enumerate(text.splitlines()):
        for column, cell in enumerate(line.split("\t")):
            canvas.drawString(60 + 120 * column, 790 - 14 * row, cell)
    canvas.save()


def docket(seed: int) -> tuple[str, dict[str, object]]:
    """A haulier's docket, and what a person who knows its codes would type into each cell.

    DUE is when the lorry is due and STL when to settle; TOT is the goods' worth and NTP the net to
    pay; ORD is the haulier's own order and YR the customer's; ACC pays; HLD is a deposit.
    """
    draw = random.Random(f"docket {seed}")
    total, deposit = draw.randrange(4_000, 90_000) / 100, draw.randrange(10, 99) * 5
    due, order = _day(draw), f"{draw.choice('KMRW')}{draw.randrange(10**4, 10**5)}"
    payer, *others = draw.sample(sorted({_firm(draw) for _ in range(20)}), 3)
    has_deposit = draw.random() < 0.6
    entries = [
        f"ACC {payer}",
        f"FROM {others[0]}",
        f"CUST {others[1]}",
        f"ORD {draw.choice('KMRW')}{draw.randrange(10**4, 10**5)}",
        f"YR {order}",
        f"DUE {due - timedelta(draw.randint(10, 50)):%d-%b-%y}",
        f"STL {due:%d-%b-%y}",
        f"TOT £{draw.randrange(100_000, 900_000) / 100:,.2f}",
        f"NTP £{total:.2f}",
        f"DEP £{draw.randrange(500, 4_000) / 100:.2f}",  # the depot's charge
        f"PLT {draw.randint(1, 12)}",
        *[f"HLD £{deposit:.2f}"] * has_deposit,
    ]
    draw.shuffle(entries)
    lines = [" / ".join(entries[start : start + 2]) for start in range(0, len(entries), 2)]
    text = "\n".join([f"KESTREL HAULAGE DKT {seed + 4000}", *lines])
    right = {"payer": payer, "order": order, "due": due, "total": total}
    return text, right | {"deposit": deposit if has_deposit else None}
