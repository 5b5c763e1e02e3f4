from email.message import EmailMessage

import pytest
from made_files import pdf

from coattend.app.documents import read_document
from coattend.model import TooLargeError

HTML = {
    "<style>p{}</style><p>Nuria <b>keeps</b>\nbees.<script>x()</script><p>In Tartu.": (
        "Nuria keeps bees.\n\nIn Tartu."
    ),
    "10<sup>-6</sup> g of CO<sub>2</sub>, the 4<sup>th</sup>, 2<sup>k</sup>": (
        "10⁻⁶ g of CO₂, the 4th, 2^k"
    ),
    "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cup": "1/2 cup",
    "<a>Home</a><a>Prices</a><button>Go</button>": "Home Prices Go",
    "<div style='display:flex'><span>Total</span><span>9</span></div>": "Total\t9",
    "<ol start=3><li><p>Pay<ol type=a><li>now</ol><li>Go</ol>": "3. Pay\n\na. now\n4. Go",
    "<dl><dt>Due</dt> <dd>May</dd><dt>Sum<dd>9</dl>": "Due\tMay\nSum\t9",
    "a<br>b<br><br>c<pre>x\n  <b>y</b>\nz</pre>": "a\nb\n\nc\n\nx\n  y\nz",
    "<table><tr><td rowspan=2>A<td><p>b<p>c<td>d<tr><td><td>e<tr><td colspan=2>Sum<td>9</table>": (
        "A\tb c\td\n\t\te\nSum\t\t9"
    ),
    "<table><tr><td><p>Hello<table><tr><td>a<td>b</table></table>": "Hello\n\na\tb",
    "Port <input value=Oslo><input type=hidden value=x><input type=checkbox checked>": (
        "Port Oslo [X]"
    ),
    "<div>" * 5000 + "deep": "deep",
}
MARKDOWN = {
    "# Bees\n\nKept **[here](https://example.org)** in\n`Tartu` &amp; ![Ghent](g.png).": (
        "Bees\n\nKept here in Tartu & Ghent."
    ),
    "| Town | | Hives |\n|-|-|-|\n| Tartu | | 12 |": "Town\t\tHives\nTartu\t\t12",
    "<!-- a note -->\n<div>In HTML</div>\n\n```\nif a < b:\n  go()\n```": (
        "In HTML\n\nif a < b:\n  go()"
    ),
    "A Map<K, V>, a <table> and <b>bold</b> 10<sup>6</sup>": "A Map<K, V>, a <table> and bold 10⁶",
    "<script> goes last.\n\n*Then* stop.": "<script> goes last.\n\nThen stop.",
    "<script>\nx()\n</script>\n\nShown": "Shown",
    "<name>\n\nUse <style> or </style> here": "<name>\n\nUse <style> or </style> here",
    "---\r\ntitle: Kiln\r\n---\r\nFired": "Fired",
    "+++\ntitle = 'Kiln'\n+++\nFired": "Fired",
    "---\nNo front matter\n\n---\nFired": "No front matter\n\nFired",
}


@pytest.mark.parametrize("source", HTML, ids=lambda source: source[:30])
def test_html_reads_as_a_browser_shows_it(source):
    document = read_document(source.encode(), "text/html")
    assert (document.text, document.notes) == (HTML[source], [])


@pytest.mark.parametrize(
    ("unseen", "kind"),
    [
        ("<b hidden>9 </b>", "Hidden"),
        ("<b style='DISPLAY: None !important'>9 </b>", "Hidden"),
        ("<style>.old {visibility: hidden}</style><b class=old><i>9 </i></b>", "Hidden"),
        ("<style>@media screen {b {display: none}}</style><b>9 </b>", "Hidden"),
        ("<del>9 </del>", "Struck"),
    ],
)
def test_what_html_hides_is_left_out_and_noted(unseen, kind):
    shown = "<style>u {display: none} @media (min-width: 9em) {u {display: inline}}</style>"
    for_paper = "<style media=print>u {display: none}</style>"
    document = read_document(f"{shown}{for_paper}Fee {unseen}<u>5</u>".encode(), "text/html")
    assert (document.text, document.notes) == ("Fee 5", [f"{kind} text was left out."])


@pytest.mark.parametrize(
    ("head", "encoding", "media_type"),
    [
        ("<meta charset=latin1>", "cp1252", "text/html"),
        ("<meta http-equiv=content-type content='text/html;charset=l9'>", "l9", "text/html"),
        ("", "utf-16", "text/html"),
        ("<?xml version='1.0' encoding='iso-8859-15'?>", "l9", "application/xhtml+xml"),
    ],
)
def test_a_page_is_decoded_as_it_declares(head, encoding, media_type):
    assert read_document(f"{head}<p>café €7</p>".encode(encoding), media_type).text == "café €7"


def test_xhtml_closes_its_empty_elements_and_knows_html_entities():
    source = (
        b'<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "xhtml11.dtd">'
        b'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head>'
        b"<body><p>caf&eacute;<br/>open</p></body></html>"
    )
    assert read_document(source, "application/xhtml+xml").text == "café\nopen"


@pytest.mark.parametrize("source", MARKDOWN, ids=lambda source: source[:30])
def test_markdown_loses_its_markup_and_none_of_its_text(source):
    assert read_document(source.encode(), "text/markdown").text == MARKDOWN[source]


def mail(text, **headers):
    message = EmailMessage()
    for name, value in headers.items():
        message[name] = value
    message.set_content(text, charset="latin-1", cte="quoted-printable")
    return message


def test_a_mail_gives_its_parts_and_the_attachments_that_can_be_read():
    message = mail("Plain form", Subject="Café", Cc="Søren <s@example.org>")
    message.add_alternative("<p>Rich <b>form</b>", subtype="html")
    message.add_attachment(pdf("Total 9"), "application", "octet-stream", filename="bill.pdf")
    message.add_attachment("a;é", "csv", charset="latin-1", filename="é.csv")
    message.add_attachment(b"...", "application", "zip", filename="old.zip")
    message.add_attachment(b"%PDF-", "application", "pdf", filename="cut.pdf")
    message.add_attachment(mail("Planks\ncome", From="mill@example.net"))
    message.add_attachment("Last words", disposition="inline")
    document = read_document(message.as_bytes(), "message/rfc822")
    assert document.text == (
        "Cc: Søren <s@example.org>\nSubject: Café\n\nRich form\n\nAttachment: bill.pdf\n\nTotal 9"
        "\n\nAttachment: é.csv\n\na\té\n\nFrom: mill@example.net\n\nPlanks\ncome\n\nLast words"
    )
    assert document.notes == [
        "The attachment old.zip was not read.",
        "The attachment cut.pdf was not read: file is a damaged or incomplete PDF.",
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Subject: Brød\r\n\r\nBrød €4\r\n".encode(), "Subject: Brød\n\nBrød €4"),
        (b"Content-Type: text/plain; charset=ISO-8859-1\n\n\x804", "€4"),
        (
            b"Content-Type: text/plain; format=flowed\n\n> It \n> runs\non \nand",
            "> It runs\non and",
        ),
    ],
)
def test_a_mail_is_decoded_as_a_client_would(source, text):
    assert read_document(source, "message/rfc822").text == text


def test_a_mail_with_an_endless_header_is_refused():
    with pytest.raises(TooLargeError, match="header longer"):
        read_document(b"To: " + b"a " * 30_000 + b"\n\nHi", "message/rfc822")
