from catalog.support.wording import counted, listed, printable


def test_counts():
    assert [counted(1, "analysis"), counted(2, "analysis"), counted(1200, "row"), counted(0, "row")] == [
        "1 analysis",
        "2 analyses",
        "1,200 rows",
        "0 rows",
    ]


def test_a_list_is_cut_only_past_its_limit():
    assert [listed("abc", 3), listed("abc", 2), listed("", 2)] == ["a, b, c", "a, b and 1 more", ""]


def test_a_name_keeps_its_letters_and_loses_its_controls():
    assert printable("a\n::error\x1b[2J\u2028\u202eb") == "a ::error [2J  b"
    assert printable("größe_می\u200cروم") == "größe_می\u200cروم"
