"""Makes the PDF and DOCX files that tests open."""

import io
import zipfile
import zlib

import docx
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

SCAN = object()


def pdf(*pages, **options):
    """A page is its text, with a line break where the page has one, or SCAN."""
    canvas = Canvas(file := io.BytesIO(), **options)
    for page in pages:
        if page is SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (40, 60), 200)), 0, 0, 595, 842)
        else:
            text = canvas.beginText(60, 780)
            text.textLines(page)
            canvas.drawText(text)
        canvas.showPage()
    canvas.save()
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
