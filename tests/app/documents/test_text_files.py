import pytest

from coattend.app.documents import read_document
from coattend.model import InputError

TABLE = 'part\tnote\tprice\nhinge\t\t4,20\nrope\t3" thick, tarred\t12'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_plain_text_is_never_rewritten(encoding):
    text = "> 5 kg goes to the café by the manu-\r\nfacturer's van  🦊\n> and no other\n"
    assert read_document(text.encode(encoding)).text == text


@pytest.mark.parametrize(
    "source",
    [
        'part,note,price\nhinge,,"4,20"\nrope,"3"" thick, tarred",12\n',
        '\ufeffpart;note;price\r\nhinge;;4,20\r\nrope;"3"" thick, tarred";12\r\n',
        'sep=|\npart|note|price\nhinge||4,20\nrope|3" thick, tarred|="12"',
        'part, note, price,\rhinge , , "4,20" ,\rrope, "3"" thick,\ntarred", 12,\r,,,\r',
        TABLE,
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(source):
    assert read_document(source.encode(), "text/csv").text == TABLE


def test_a_title_stands_apart_from_its_table():
    source = b"Stock, in March\n\nitem;count;note\nrope;2;\nnail;3;bent\n"
    assert read_document(source, "text/csv").text == (
        "Stock, in March\n\nitem\tcount\tnote\nrope\t2\t\nnail\t3\tbent"
    )


def test_a_stray_quotation_mark_is_refused_in_csv_and_is_text_in_tsv():
    with pytest.raises(InputError, match="do not pair up at line 2"):
        read_document(b'a,b\n"rope,2\nnail,3\n', "text/csv")
    source = 'a\tb\n"Big" rope\t2'
    assert read_document(source.encode(), "text/tab-separated-values").text == source
