"""Reads an e-mail: its headers, every text part, forwarded messages and attachments."""

import codecs
import email.policy
import re
from collections.abc import Iterator
from email.message import Message
from typing import cast

import webencodings

from coattend.app.documents.document import DAMAGE_NOTE, Document
from coattend.app.documents.formats import MEDIA_TYPES, media_type_of, parse
from coattend.app.documents.limits import check_length
from coattend.app.documents.markup.html import read_html
from coattend.app.documents.shape import blocks_text, one_line
from coattend.model import InputError, TooLargeError

_HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
_BODIES = ("text/plain", "text/html")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_FLOWED_LINE = re.compile(r"(>*) ?(.*)")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]++\?[BbQq]\?[^?]*+\?=){1,20}")
_BETWEEN_WORDS = re.compile(r"(?<=\?=)\s++(?==\?)")
_LONGEST_HEADER = 50_000


class _Policy(email.policy.Compat32):
    """Leaves headers as they are, since the time to parse their grammar grows with the square."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        if len(value) > _LONGEST_HEADER:
            raise TooLargeError(
                f"file has a header longer than the limit of {_LONGEST_HEADER:,} characters."
            )
        return value.replace("\r", "").replace("\n", "")


def read_mail(data: bytes, max_characters: int) -> Document:
    reader = _MailReader(max_characters)
    try:
        source = data.removeprefix(codecs.BOM_UTF8).lstrip()
        message = email.message_from_bytes(source, policy=_Policy())
        text = blocks_text(reader.message(message))
    except RecursionError:
        raise InputError("file is an e-mail whose parts are nested too deeply.") from None
    return Document(text, notes=list(dict.fromkeys(reader.notes)))


class _MailReader:
    def __init__(self, max_characters: int) -> None:
        self.notes: list[str] = []
        self._size, self._max_characters = 0, max_characters

    def message(self, message: Message) -> Iterator[str]:
        headers = ((name, value) for name in _HEADERS for value in message.get_all(name, ()))
        yield "\n".join(f"{name}: {_readable(value)}" for name, value in headers if value)
        yield from self._part(message)

    def _part(self, part: Message) -> Iterator[str]:
        kind = part.get_content_type()
        children = cast(list[Message], part.get_payload()) if part.is_multipart() else []
        if kind in _ENCRYPTED:
            raise InputError("file is an encrypted or sealed e-mail; save its text.")
        if part.defects and part.get_content_maintype() == "multipart":
            self.notes.append(DAMAGE_NOTE)
        if kind == "multipart/alternative":  # a client shows the last form that it can
            shown = (list(self._part(child)) for child in children[::-1] if _has_body(child))
            yield from next(filter(any, shown), ())
        elif children:
            for child in children:
                yield from (self.message if kind.startswith("message/") else self._part)(child)
        else:
            is_body = kind in _BODIES and not (_is_attached(part) or part.get_filename())
            text = self._text(part) if is_body else self._attachment(part)
            check_length(size := self._size + len(text), self._max_characters)
            self._size = size
            yield text

    def _text(self, part: Message) -> str:
        source = _decoded(part)
        if part.get_content_subtype() == "html":
            document = read_html(source, self._max_characters)
            self.notes += document.notes
            return document.text
        lines = source.splitlines()
        if str(part.get_param("format")).lower() == "flowed":
            lines = _unflowed(lines, str(part.get_param("delsp")).lower() == "yes")
        return "\n".join(lines).rstrip().lstrip("\n")

    def _attachment(self, part: Message) -> str:
        kind = part.get_content_type()
        name = _readable(part.get_filename() or f"of type {kind}")
        media_type = media_type_of(name) or kind
        decoration = kind.startswith("image/") and "Content-ID" in part and not _is_attached(part)
        if decoration or media_type not in MEDIA_TYPES.values():
            self.notes.append(f"The attachment {name} was not read.")
            return ""
        try:
            # A page's own declaration yields to a byte-order mark.
            declared = kind.startswith("text/") and part.get_content_charset()
            data = _decoded(part).encode("utf-8-sig") if declared else _bytes(part)
            document = parse(data, media_type, self._max_characters)
        except TooLargeError:
            raise
        except InputError as error:
            self.notes.append(f"The attachment {name} was not read: {error}")
            return ""
        self.notes += [f"{name}: {note}" for note in document.notes]
        return f"Attachment: {name}\n\n{document.text.rstrip()}".replace("\r\n", "\n")


def _has_body(part: Message) -> bool:
    return part.is_multipart() or part.get_content_type() in _BODIES


def _bytes(part: Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True))


def _decoded(part: Message) -> str:
    """With the meanings that clients give to labels, by which latin1 has a euro sign."""
    label = part.get_content_charset("utf-8")
    try:
        encoding = webencodings.lookup(label) or webencodings.Encoding(label, codecs.lookup(label))
        return str(webencodings.decode(_bytes(part), encoding, "strict")[0])
    except (UnicodeError, LookupError):
        raise InputError(
            "file is an e-mail that cannot be decoded in its character set; save its text."
        ) from None


def _is_attached(part: Message) -> bool:
    return part.get_content_disposition() == "attachment"


def _readable(header: str) -> str:
    """With its encoded words decoded, and its raw bytes taken for UTF-8."""
    text = _BETWEEN_WORDS.sub(
        "", header.encode("utf-8", "surrogateescape").decode(errors="replace")
    )
    parsed = email.policy.default.header_factory
    return one_line(_ENCODED_WORDS.sub(lambda words: str(parsed("Subject", words[0])), text))


def _unflowed(lines: list[str], delete_space: bool) -> list[str]:
    """RFC 3676: a line that ends in a space was wrapped by the sender's program."""
    paragraphs: list[list[str]] = []
    open_quote = None
    for line in lines:
        quote, text = cast(re.Match[str], _FLOWED_LINE.match(line)).groups()
        if quote != open_quote:
            paragraphs.append([f"{quote} " if quote else ""])
        wrapped = text.endswith(" ") and text != "-- "
        paragraphs[-1].append(text[:-1] if wrapped and delete_space else text)
        open_quote = quote if wrapped else None
    return ["".join(paragraph) for paragraph in paragraphs]
