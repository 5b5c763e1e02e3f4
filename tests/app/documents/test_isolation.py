from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from made_files import packed_spaces, pdf, raw_pdf, with_member, word

from coattend.app.documents import limits, read_document
from coattend.model import InputError, TooLargeError


def workers():
    children = psutil.Process().children()
    return [c for c in children if c.status() != "zombie" and "isolation.worker" in c.cmdline()[-1]]


def test_files_in_a_row_start_no_process():
    read_document(pdf("First"))
    before = workers()
    for number in range(20):
        assert read_document(pdf(f"Invoice {number}")).text == f"Invoice {number}"
    with pytest.raises(InputError):
        read_document(b"%PDF-1.4")
    assert workers() == before != []


def test_each_thread_gets_its_own_file():
    texts = [f"Invoice {number}" for number in range(40)]
    with ThreadPoolExecutor(8) as threads:
        assert [d.text for d in threads.map(read_document, list(map(pdf, texts)))] == texts
    assert len(workers()) <= 4


def test_a_worker_that_was_killed_is_replaced():
    read_document(pdf("First"))
    for worker in workers():
        worker.kill()
        worker.wait()
    assert read_document(pdf("Second")).text == "Second"


def test_a_small_archive_that_unpacks_to_too_much_is_refused():
    bomb = with_member(word("Oslo"), "word/media/big.bin", [bytes(10**6)] * 201)
    with pytest.raises(TooLargeError, match="unpacks to more than the limit"):
        read_document(bomb)


def test_a_small_pdf_that_unpacks_to_too_much_is_refused():
    with pytest.raises(TooLargeError, match="bytes of memory"):
        read_document(raw_pdf(packed_spaces(3000)))


def test_a_parser_that_runs_on_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.2)
    with pytest.raises(TooLargeError, match=r"limit of 0\.2 s"):
        read_document(b"[" * 900_000, "text/markdown")
