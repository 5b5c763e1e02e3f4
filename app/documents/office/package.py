"""The ZIP archive of XML parts that every Office file is.

Names lose their namespaces here, which is all that sets Strict apart from Transitional.
"""

import io
import posixpath
import zipfile
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote
from xml.etree import ElementTree

from coattend.app.documents.document import EncryptedError
from coattend.app.documents.limits import UNPACKED_BYTES
from coattend.model import TooLargeError

Element: TypeAlias = ElementTree.Element
NOTHING = ElementTree.Element("")
_UNREAD = {
    "image": "Pictures",
    "chart": "Charts",
    "diagramData": "Diagrams",
    "comments": "Comments",
    "oleObject": "Embedded files",
    "package": "Embedded files",
    "video": "Videos",
}


class Link(NamedTuple):
    kind: str
    part: str


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        members = self._archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise EncryptedError
        if sum(member.file_size for member in members) > UNPACKED_BYTES:
            raise TooLargeError(f"file unpacks to more than the limit of {UNPACKED_BYTES:,} bytes.")
        self._members = {m.filename.replace("\\", "/").lower(): m for m in members}
        self._unread: dict[str, None] = {}

    def read(self, part: str) -> bytes:
        return self._archive.read(self._members[part.lower()])

    def xml(self, part: str) -> Element:
        return deque(self.stream(part), maxlen=1)[0]  # the root ends last

    def stream(self, part: str) -> Iterator[Element]:
        """Each element as it ends, so that a large part need not be held whole."""
        with self._archive.open(self._members[part.lower()]) as file:
            for _, element in ElementTree.iterparse(file):
                element.tag = _local(element.tag)
                if element.attrib:
                    element.attrib = {_local(name): value for name, value in element.items()}
                yield element

    def links(self, part: str) -> dict[str, Link]:
        """The parts that `part` refers to, by their ids. The package itself is the part ""."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = {}
        for link in self.xml(listing) if listing.lower() in self._members else ():
            kind = link.attrib["Type"].rpartition("/")[2]
            if link.get("TargetMode") != "External":
                target = posixpath.join("/", folder, unquote(link.attrib["Target"]))
                links[link.attrib["Id"]] = Link(kind, posixpath.normpath(target).lstrip("/"))
            if kind in _UNREAD:
                self._unread[_UNREAD[kind]] = None
        return links

    def linked(self, part: str, kind: str) -> list[str]:
        return [link.part for link in self.links(part).values() if link.kind == kind]

    def linked_xml(self, part: str, kind: str) -> Element:
        return next(map(self.xml, self.linked(part, kind)), NOTHING)

    def notes(self) -> list[str]:
        """What the parts seen so far refer to that holds no text to read."""
        return [f"{things} were not read." for things in self._unread]


@lru_cache(4096)
def _local(name: str) -> str:
    namespace, _, local = name.rpartition("}")
    refers = "officeDocument" in namespace and namespace.endswith("/relationships")
    return f"r:{local}" if refers else local


def value(parent: Element, path: str, default: str = "") -> str:
    """The `val` of the element at `path`."""
    found = parent.find(path)
    return default if found is None else found.get("val", default)


def is_on(setting: str | None) -> bool:
    return setting in ("1", "true", "on")
