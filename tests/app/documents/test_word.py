import pytest
from made_files import STRICT, office, word

from coattend.app.documents import read_document


def run(text, looks=""):
    return f"<r><rPr>{looks}</rPr><t>{text}</t></r>"


def paragraph(text, settings=""):
    return f"<p><pPr>{settings}</pPr>{run(text)}</p>"


def read(body, *parts, **options):
    return read_document(office("document", f"<body>{body}</body>", parts, **options))


UP = '<vertAlign w:val="superscript"/>'
HALF = "<m:oMath><m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></m:oMath>"
LINES = {
    "5 μg": run("5 ") + '<r><sym w:font="Symbol" w:char="F06D"/></r>' + run("g"),
    "≤ 2 Ω": run("£ 2 W", '<rFonts w:ascii="Symbol"/>'),
    "☑ Yes": '<r><sym w:font="Wingdings" w:char="F0FE"/></r>' + run(" Yes"),
    "10⁻¹²": run("10") + run("-1", UP) + run("2", UP),
    "10⁶": run("10") + run("6", '<position w:val="7"/><sz w:val="18"/>'),
    "3 1/2 cups": run("3") + HALF + run(" cups"),
    "x²": "<m:oMath><m:sSup><m:e><m:t>x</m:t></m:e><m:sup><m:t>2</m:t></m:sup></m:sSup></m:oMath>",
    "Left\tRight": run("Left") + "<r><ptab/></r>" + run("Right"),
    "Fee 12": run("Fee ") + f"<del>{run('9')}</del><ins>{run('12')}</ins>",
    "Shown": run("Shown", '<vanish w:val="0"/><strike w:val="false"/>'),
    "[X] Paid": "<r><fldChar><ffData><checkBox><checked/></checkBox></ffData></fldChar></r>"
    + run(" Paid"),
}


@pytest.mark.parametrize("text", LINES)
@pytest.mark.parametrize("options", [{}, {"namespaces": STRICT}], ids=["transitional", "strict"])
def test_a_line_reads_as_word_shows_it(text, options):
    document = read(f"<p>{LINES[text]}</p>", **options)
    assert (document.text, document.notes) == (text, [])


def test_hidden_and_struck_text_is_left_out_even_through_a_style():
    styles = (
        '<style w:styleId="Secret"><rPr><vanish/></rPr></style>'
        '<style w:styleId="Draft"><basedOn w:val="Secret"/></style>'
    )
    runs = run("Fee ") + run("8 ", '<rStyle w:val="Draft"/>') + run("9 ", "<dstrike/>") + run("5")
    document = read(f"<p>{runs}</p>", ("styles", "styles", styles))
    assert document.text == "Fee 5"
    assert document.notes == ["Hidden text was left out.", "Struck text was left out."]


def test_clauses_have_their_numbers():
    def level(at, start, kind, text):
        settings = f'<start w:val="{start}"/><numFmt w:val="{kind}"/><lvlText w:val="{text}"/>'
        return f'<lvl w:ilvl="{at}">{settings}</lvl>'

    def clause(at, list_id=1):
        return paragraph("x", f'<numPr><ilvl w:val="{at}"/><numId w:val="{list_id}"/></numPr>')

    levels = level(0, 4, "decimal", "%1.") + level(1, 1, "decimal", "%1.%2")
    levels += level(2, 1, "lowerRoman", "(%3)")
    restart = '<lvlOverride w:ilvl="0"><startOverride w:val="1"/></lvlOverride>'
    numbering = (
        f'<abstractNum w:abstractNumId="7">{levels}</abstractNum>'
        '<num w:numId="1"><abstractNumId w:val="7"/></num>'
        f'<num w:numId="2"><abstractNumId w:val="7"/>{restart}</num>'
    )
    body = "".join(map(clause, [0, 1, 1, 2, 2, 0, 1])) + clause(0, 2) + clause(0, 2) + clause(0, 0)
    labels = read(body, ("numbering", "numbering", numbering)).text.replace("x", "").split()
    assert labels == ["4.", "4.1", "4.2", "(i)", "(ii)", "5.", "5.1", "1.", "2."]


def test_a_footnote_is_marked_where_it_is_cited():
    body = f'<p>{run("In 1902")}<r><footnoteReference w:id="5"/></r></p>'
    notes = f'<footnote w:id="5">{paragraph(" Ledger.")}</footnote>'
    assert read(body, ("footnotes", "footnotes", notes)).text == "In 1902[1]\n\n[1] Ledger."


def test_paragraphs_lists_tables_and_footers_take_the_one_shape():
    def edit(document):
        for item in ("Feed", "Count"):
            document.add_paragraph(item, "List Number")
        table = document.add_table(3, 3)
        texts = ["Town", "Note", "Hives", "Tartu", "", "7", "Sum", "", "7"]
        for cell, text in zip(table._cells, texts, strict=True):
            cell.text = text
        table.cell(2, 0).merge(table.cell(2, 1))
        document.sections[0].footer.paragraphs[0].text = "Draft"

    assert read_document(word("Bees fly 🐝.", "They sting.", edit=edit)).text == (
        "Bees fly 🐝.\n\nThey sting.\n\n1. Feed\n2. Count\n\n"
        "Town\tNote\tHives\nTartu\t\t7\nSum\t\t7\n\nDraft"
    )
