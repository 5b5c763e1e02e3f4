import pytest

from coattend.model.fields.values import Values


def read(kind, marked, order=None):
    """The words and value of what the [brackets] touch."""
    text = marked.replace("[", "").replace("]", "")
    found = Values(text, order).touching(kind, marked.index("["), marked.index("]") - 1)
    return [(text[each.start : each.end], each.value) for each in found]


def inside(marked):
    return marked[marked.index("[") + 1 : marked.index("]")]


@pytest.mark.parametrize(
    ("marked", "amount", "currency"),
    [
        ("Total\t[£90.00]", "90.00", "GBP"),
        ("Summe [1.234,56 €] inkl.", "1234.56", "EUR"),
        ("Summe [1 234,56 €]", "1234.56", "EUR"),
        ("Summe [1\u202f234,56\u00a0EUR]", "1234.56", "EUR"),
        ("Preis [12,- €]", "12", "EUR"),
        ("[€ 2.928,20]", "2928.20", "EUR"),
        ("[CHF 15'730.00]", "15730.00", "CHF"),
        ("[₹ 1,94,700.00]", "194700.00", "INR"),
        ("[Rs. 1,12,40,000]/-", "11240000", None),
        ("[R8 800] a month", "8800", None),
        ("[SEK 15 571,00]", "15571.00", "SEK"),
        ("[187,40 kr]", "187.40", None),
        ("[18,49 zł]", "18.49", "PLN"),
        ("[$1,200]", "1200", None),
        ("[$.99]", "0.99", None),
        ("[US$ 8,238.67]", "8238.67", "USD"),
        ("[$25 USD]", "25", "USD"),
        ("[USD $25]", "25", "USD"),
        ("[U.S.$10,000]", "10000", "USD"),
        ("Rent is [950] a month.", "950", None),
        ("$11.25,[$19.80],1 day", "19.80", None),
        ("[A$85]", "85", "AUD"),
        ("[¥287,600]", "287600", None),
        ("[2,300 euros]", "2300", "EUR"),
        ("[40 Canadian dollars]", "40", "CAD"),
        ("[40 dollars]", "40", None),
        ("[forty dollars]", "40", None),
        ("[Eight Thousand Dollars ($8,000)] is due", "8000", None),
        ("[$4.2 million]", "4200000", None),
        ("[£18m]", "18000000", "GBP"),
        ("[41p] a mile", "0.41", "GBP"),
        ("[50 cents]", "0.50", None),
        ("Prices are in CAD. Fee: [$50]", "50", "CAD"),
        ("All sums are in US dollars. Fee: [$50]", "50", "USD"),
        ("Fee: [$50], or about CAD 68", "50", None),
        ("CAD drawings\t[$50]", "50", None),
        ("Amount (EUR)\nDesk\t[410.00]", "410.00", "EUR"),
        ("Desk\t[410.00]\nTotal\t£410.00", "410.00", "GBP"),
        ("Desk\t[410.00]\nTotal\t£410.00 or €480.00", "410.00", None),
        ("VAT [18.00]", "18.00", None),
        ("2 [€5.00]", "5.00", "EUR"),
        ("Net result\t[(1,200)]", "-1200", None),
        ("Net result [(1,200)]", "-1200", None),
        ("The result was [(1,200)].", "-1200", None),
        ("Credit: [($473.80)]", "-473.80", None),
        ("Loss\t[$(1,200)]", "-1200", None),
        ("Loss\t[(1.234,56 €)]", "-1234.56", "EUR"),
        ("The deposit ([$500]) is due now.", "500", None),
        ("Refund [-$5.89]", "-5.89", None),
        ("Refund [$-5.89]", "-5.89", None),
        ("Refund [\u2212£5]", "-5", "GBP"),
        ("Refund\t[5.89-]", "-5.89", None),
        ("Total - [$90]", "90", None),
        ("£500\u2013[£1,500]", "1500", "GBP"),
        ("10€-[20€]", "20", "EUR"),
        ("Miete [1.234 €], Porto 4,50 €", "1234", "EUR"),
        ("[$2.149] a litre, $40.00 in all", "2.149", None),
    ],
)
def test_amounts(marked, amount, currency):
    assert read("money", marked) == [(inside(marked), {"amount": amount, "currency": currency})]


@pytest.mark.parametrize(
    ("marked", "number"),
    [
        ("[1,200] seats", 1200),
        ("[1.234.567] seats", 1234567),
        ("[30 000] seats", 30000),
        ("[0.125] mg", 0.125),
        ("[1,234] kg at 4,50 €", 1.234),
        ("[1.125%] a month", 1.125),
        ("VAT ([20%])\t£15", 20),
        ("Margin\t[(3.4%)]", -3.4),
        ("[-70] °C", -70),
        ("[2.4 million] people", 2400000),
        ("[5]m of rope", 5),
        ("[1e-5]", 0.00001),
        ("[twenty-five] days", 25),
        ("[one hundred and twelve] days", 112),
        ("[thirty (30)] days", 30),
        ("[seven percent (7%)]", 7),
        ("pages 10-[20]", 20),
        ("([2]) The tenant pays.", 2),
        ("a [30]-day trial", 30),
    ],
)
def test_numbers(marked, number):
    ((words, value),) = read("number", marked)
    assert (words, value, type(value)) == (inside(marked), number, type(number))


@pytest.mark.parametrize(
    ("marked", "value"),
    [
        ("Due [3 April 2025].", "2025-04-03"),
        ("Due Thursday, [April 3rd, 2025] at noon", "2025-04-03"),
        ("Page 1 [May 12, 2025]", "2025-05-12"),
        ("[Sept. 3, 2025]", "2025-09-03"),
        ("[February 15,\n2024]", "2024-02-15"),
        ("the [20th day of March, 2018]", "2018-03-20"),
        ("the [Ninth of March 2016]", "2016-03-09"),
        ("the [twenty-first day of May 2016]", "2016-05-21"),
        ("[02-Apr-2024]", "2024-04-02"),
        ("[09-OCT-24]", "2024-10-09"),
        ("[19 JUN 24]", "2024-06-19"),
        ("[3. März 2025]", "2025-03-03"),
        ("[3 de abril de 2025]", "2025-04-03"),
        ("[2021-01-14]T07:09:17Z", "2021-01-14"),
        ("[2025/04/03]", "2025-04-03"),
        ("[25/03/25]", "2025-03-25"),
        ("[3/21/25]", "2025-03-21"),
        ("[16.06.2024]", "2024-06-16"),
        ("[03/03/2025]", "2025-03-03"),
        ("Sent 25/03/2025, due [03/04/2025]", "2025-04-03"),
        ("Sent 02/25/2025, due [03/04/2025]", "2025-03-04"),
        ("Due (DD/MM/YYYY): [03/04/2025]", "2025-04-03"),
    ],
)
def test_dates(marked, value):
    assert read("date", marked) == [(inside(marked), value)]


@pytest.mark.parametrize(
    ("kind", "marked"),
    [
        ("date", "Due [03/04/2025]"),
        ("date", "Sent 2025-03-25, version 1.13.20, due [03/04/2025]"),
        ("date", "25/03/2025 and 03/25/2025 and [03/04/2025]"),
        ("date", "by [30 September]"),
        ("date", "[Mar 5], 17:00"),
        ("date", "[13 Mar] 14:26"),
        ("date", "[13 March] 20 people came"),
        ("date", "in [March 2024]"),
        ("money", "Miete [1.234 €], see clause 4.2"),
        ("money", "Balance [1,087.60 CR]"),
        ("money", "Pro plan [($20)]"),
        ("number", "[1.234] units"),
        ("number", "[1½] cups"),
        ("number", "[1 1/2] cups"),
        ("number", "[2.2 \u00d7 10⁷] cells"),
        ("number", "[two and a half] days"),
        ("number", "[thirty (60)] days"),
    ],
)
def test_what_is_left_open_has_no_value(kind, marked):
    assert read(kind, marked) == [(inside(marked), None)]


@pytest.mark.parametrize(
    ("kind", "marked"),
    [
        ("date", "[31/02/2025]"),
        ("date", "[version 1.2.10]"),
        ("date", "[10.01.02.15]"),
        ("date", "[clause 3 may apply]"),
        ("date", "[within 30 days]"),
        ("money", "[within 30 days]"),
        ("money", "[20%]"),
        ("money", "[15 acres] for £9"),
        ("money", "[three (3)] Business\nDays"),
        ("money", "[3 April 2025]"),
        ("number", "[INV-2041]"),
        ("number", "[11:42]"),
        ("number", "[0.9.4]"),
        ("number", "[2025-04-03]"),
    ],
)
def test_what_is_not_of_the_type(kind, marked):
    assert read(kind, marked) == []


def test_the_date_order_yields_to_the_document():
    assert read("date", "[03/04/2025]", "mdy") == [("03/04/2025", "2025-03-04")]
    assert read("date", "[03/04/2025]", "dmy") == [("03/04/2025", "2025-04-03")]
    assert read("date", "25/03/2025 [03/04/2025]", "mdy") == [("03/04/2025", "2025-04-03")]


def test_a_scaled_table_makes_its_numbers_doubtful():
    for heading, doubtful in ("Sales (in thousands)", True), ("Sales", False):
        text = f"{heading}\nNorth\t1,200"
        (found,) = Values(text).touching("money", len(text) - 1, len(text))
        assert found.doubtful == doubtful
