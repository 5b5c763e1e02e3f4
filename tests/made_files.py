"""Makes the files that tests open."""

import io
import zipfile
import zlib

import docx
import pypdfium2 as pdfium
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

SCAN = object()
"""A page that is a picture with nothing on it."""
_TRANSITIONAL = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
)
STRICT = (
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
    "http://purl.oclc.org/ooxml/officeDocument/math",
    "http://purl.oclc.org/ooxml/officeDocument/relationships",
)


def pdf(*pages, **options):
    """A page is its text with its line breaks, SCAN, or a function that draws on a canvas."""
    canvas = Canvas(file := io.BytesIO(), **options)
    for page in pages:
        if page is SCAN:
            filled_with(Image.new("L", (40, 60), 200))(canvas)
        elif callable(page):
            page(canvas)
        else:
            text = canvas.beginText(60, 780)
            text.textLines(page)
            canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def placed(*pieces):
    """A page of (x, y, text) or (x, y, text, size), with y measured from the top."""

    def draw(canvas):
        for x, y, text, *size in pieces:
            canvas.setFont("Helvetica", *size or [10])
            canvas.drawString(x, 842 - y, text)

    return draw


def filled_with(picture):
    return lambda canvas: canvas.drawImage(ImageReader(picture), 0, 0, 595, 842)


def photo(page, **options):
    """A picture of a page, at 150 dpi."""
    return pdfium.PdfDocument(pdf(page, **options))[0].render(150 / 72).to_pil()


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def raw_pdf(packed_content, font=b"/Subtype/Type1/BaseFont/Helvetica"):
    """One page, from a deflated content stream that may use the font /F."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R"
        b"/Resources<</Font<</F<</Type/Font%s>>>>>>>>" % font,
        b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream"
        % (len(packed_content), packed_content),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF\n"


def packed_spaces(megabytes):
    """A zlib stream that repeats one packed megabyte, which is quicker than packing them all."""
    packer = zlib.compressobj()
    first, block = (
        packer.compress(b" " * 10**6) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2)
    )
    return first + block * (megabytes - 1)


def word(*paragraphs, edit=None):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if edit:
        edit(document)
    document.save(file := io.BytesIO())
    return file.getvalue()


def office(root, content, parts=(), namespaces=_TRANSITIONAL):
    """An Office file from the XML in its main part, and (kind, root, XML) for the parts that uses.

    A part's id is its kind and its place in `parts`, such as `slide0`.
    """
    main, math, links = namespaces

    def xml(name, inside):
        declared = f'xmlns="{main}" xmlns:w="{main}" xmlns:m="{math}" xmlns:r="{links}"'
        return f"<{name} {declared}>{inside}</{name.split()[0]}>"

    def listing(targets):
        entries = (
            f'<Relationship Id="{name}" Type="{links}/{kind}" Target="{name}.xml"/>'
            for kind, name in targets
        )
        return f"<Relationships>{''.join(entries)}</Relationships>"

    names = [(kind, f"{kind}{at}") for at, (kind, *_) in enumerate(parts)]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", listing([("officeDocument", "main")]))
        archive.writestr("main.xml", xml(root, content))
        archive.writestr("_rels/main.xml.rels", listing(names))
        for (_, name), (_, *part) in zip(names, parts, strict=True):
            archive.writestr(f"{name}.xml", xml(*part))
    return file.getvalue()


def with_member(archive, name, chunks):
    """The ZIP archive with one member added or replaced."""
    with (
        zipfile.ZipFile(io.BytesIO(archive)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for kept in sorted(set(old.namelist()) - {name}):
            new.writestr(kept, old.read(kept))
        with new.open(name, "w") as member:
            member.writelines(chunks)
    return file.getvalue()
