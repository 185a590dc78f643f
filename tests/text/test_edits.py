"""Applying, composing and splitting edits."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_truecase.text.edits import Edit, EditedText, apply_edits, apply_masks, case_edits, compose, split_edits


@st.composite
def edits_of(draw, text):
    edges = sorted(draw(st.lists(st.integers(0, len(text)), max_size=8)))
    return [
        Edit(start, end, draw(st.text("xyz", max_size=3))) for start, end in zip(edges[::2], edges[1::2], strict=False)
    ]


@pytest.mark.parametrize("inner", [Edit(2, 4, "x"), Edit(3, 3, ","), Edit(4, 7, "")])
def test_edits_that_overlap_are_an_error(inner):
    with pytest.raises(ValueError, match="overlap"):
        apply_edits("we left", [Edit(0, 5, "WE LE"), inner])


def test_insertions_at_one_place_keep_their_order():
    assert apply_edits("ab", [Edit(1, 1, "z"), Edit(1, 2, "B"), Edit(1, 1, "y")]) == "azyB"


def test_the_mask_that_starts_first_lies_on_top():
    assert apply_masks("abcdef", [Edit(2, 5, "yyy"), Edit(1, 4, "xxx"), Edit(2, 3, "z")]) == "axxxyf"


def test_a_change_of_case_touches_only_the_letters_that_differ():
    assert case_edits("we saw NASA's IPHONE", "We saw NASA's iPhone") == [(0, 1, "W"), (14, 15, "i"), (16, 20, "hone")]


@settings(max_examples=400)
@given(text=st.text("ab", max_size=10), data=st.data())
def test_composed_edits_do_what_both_steps_do(text, data):
    first = data.draw(edits_of(text))
    between = apply_edits(text, first)
    second = data.draw(edits_of(between))
    composed = compose(text, first, second)
    assert apply_edits(text, composed) == apply_edits(between, second)
    assert composed == sorted(composed)


def test_composing_merges_only_what_overlaps():
    text, marks = "ok twelve percent", [Edit(2, 2, ","), Edit(17, 17, ".")]
    assert compose(text, marks, [Edit(0, 1, "O"), Edit(4, 18, "12%")]) == [
        (0, 1, "O"),
        (2, 2, ","),
        (3, 17, "12%"),
        (17, 17, "."),
    ]
    assert compose(text, marks, [Edit(0, 4, "")]) == [(0, 3, ""), (17, 17, ".")]


def test_offsets_are_mapped_both_ways():
    edited = EditedText("ok twelve left", [Edit(2, 2, ","), Edit(3, 9, "12")])
    assert edited.text == "ok, 12 left"
    assert list(map(edited.new_offset, (0, 2, 3, 5, 9, 10))) == [0, 3, 4, 6, 6, 7]
    assert edited.original_span(4, 6) == (3, 9) and edited.original_span(7, 11) == (10, 14)


@given(text=st.text("ab", min_size=1, max_size=12), data=st.data())
def test_edits_that_are_split_add_up(text, data):
    offsets = st.lists(st.integers(0, len(text)), unique=True).map(sorted)
    edges, cuts = data.draw(offsets), sorted({0, len(text), *data.draw(offsets)})
    edits = [
        data.draw(
            st.sampled_from([Edit(start, end, text[start:end].upper()), Edit(start, end, "x"), Edit(end, end, ",")])
        )
        for start, end in zip(edges[::2], edges[1::2], strict=False)
    ]
    spans = list(pairwise(cuts))
    parts = map(apply_edits, (text[start:end] for start, end in spans), split_edits(text, edits, spans))
    assert "".join(parts) == apply_edits(text, edits)
