import json

import pytest

from spacy_discsemi.errors import FileError
from spacy_discsemi.formats.samples import chosen_by, draw


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def reports(names):
    return [{"id": name, "text": f"Report {name}.", "findings": [], "site": "north"} for name in names]


def ids(records):
    return [record["id"] for record in records]


def test_a_larger_sample_begins_with_the_smaller_in_any_order_of_the_file(tmp_path):
    small = draw(write(tmp_path / "a.jsonl", reports(range(500))), 20)
    large = draw(write(tmp_path / "b.jsonl", reports(reversed(range(500)))), 50)
    assert (len(small), len(large)) == (20, 50)
    assert large[:20] == small
    assert ids(draw(tmp_path / "a.jsonl", 20, seed=1)) != ids(small)


def test_the_draw_is_even(tmp_path):
    drawn = ids(draw(write(tmp_path / "a.jsonl", reports(range(2000))), 400))
    quarters = [sum(start <= name < start + 500 for name in drawn) for start in range(0, 2000, 500)]
    assert all(75 <= size <= 125 for size in quarters)


def test_a_drawn_document_is_whole_and_says_how_it_was_chosen(tmp_path):
    [record] = draw(write(tmp_path / "a.jsonl", reports(["a"])), 5)
    assert record == reports(["a"])[0] | {"chosen_by": "lot"}
    assert draw(write(tmp_path / "b.jsonl", [record]), 1) == [record]
    assert chosen_by(record | {"labelling": {}}) == "lot"
    assert chosen_by({"labelling": {"document": "a"}}) == chosen_by({"chosen_by": "page"}) == "page"
    assert chosen_by({"chosen_by": "the foreman"}) is None


def test_doubled_ids_are_named(tmp_path):
    with pytest.raises(FileError, match=r"occur twice: '7', 'b'\."):
        draw(write(tmp_path / "a.jsonl", reports([7, "b", "7", "c", "b"])), 2)
