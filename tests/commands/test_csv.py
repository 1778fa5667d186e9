"""to-csv, as Python's csv module reads it."""
import csv
import io

import pytest

from support import profconv, shell, text

SCRIPT = ("app 7/8 [001] 1.5: 10 cycles:\n\t1 leaf (/bin/app)\n\t2 main (/bin/app)\n\n"
          "app 7/8 [001] 1.5: 20 instructions:\n\t1 leaf (/bin/app)\n\t2 main (/bin/app)\n\n"
          "app 7/8 [001] 2.5: 30 cycles:\n\t1 leaf (/bin/app)\n\t2 main (/bin/app)\n\n")


def table(content, *options, delimiter=","):
    return list(csv.reader(io.StringIO(text(*options, stdin=content), newline=""), delimiter=delimiter, strict=True))


def test_a_row_for_each_sample_and_a_column_for_each_event():
    assert table(SCRIPT, "to-csv") == [
        ["time", "comm", "pid", "tid", "cpu", "symbol", "dso", "stack", "cycles", "instructions"],
        ["1.500000000", "app", "7", "8", "1", "leaf", "app", "main;leaf", "10", "20"],
        ["2.500000000", "app", "7", "8", "1", "leaf", "app", "main;leaf", "30", "0"]]


def test_only_the_fields_that_the_profile_has():
    assert text("to-csv", stdin="a;b -1.5\n") == 'symbol,stack,samples\r\nb,"a;b",-1.5\r\n'


def test_a_row_for_each_stack_after_fold():
    assert table(SCRIPT, "fold", "then", "to-csv", "--columns", "stack,cycles,samples") == [
        ["stack", "cycles", "samples:cycles", "samples:instructions"], ["main;leaf", "40", "2", "1"]]


def test_event_or_period_make_a_row_for_each_event():
    assert table(SCRIPT, "to-csv", "--columns", "event,value")[1:] == [
        ["cycles", "10"], ["instructions", "20"], ["cycles", "30"]]


def test_both_sides_of_a_comparison(tmp_path):
    (tmp_path / "old").write_text("a;b 1\na;gone 2\n")
    (tmp_path / "new").write_text("a;fresh 4\na;b 3\n")
    header, *body = table("", "diff", tmp_path / "old", tmp_path / "new", "then", "to-csv")
    assert header == ["symbol", "stack", "baseline:samples", "samples"]
    assert sorted(body) == [["b", "a;b", "1", "3"], ["fresh", "a;fresh", "0", "4"], ["gone", "a;gone", "2", "0"]]


def test_the_sides_of_two_runs_meet_despite_ids_times_and_addresses(tmp_path):
    (tmp_path / "old").write_text("app 7 1.5: 10 cycles:\n\t1 f (/bin/app)\n\napp 7 2.5: 1 cycles:\n\t2 f (/bin/app)\n")
    assert table("app 9 8.5: 30 cycles:\n\t3 f (/bin/app)\n", "diff", tmp_path / "old", "then", "to-csv") == [
        ["comm", "symbol", "dso", "stack", "baseline:samples:cycles", "samples:cycles", "baseline:cycles", "cycles"],
        ["app", "f", "app", "f", "2", "1", "11", "30"]]


@pytest.mark.parametrize("word, delimiter", [("comma", ","), ("semicolon", ";"), ("colon", ":"), ("tab", "\t"),
                                             ("|", "|"), (".", ".")])
def test_names_with_commas_and_quotes(word, delimiter):
    name = "f<int, '\"'>"
    found = table(f"{name};a::b;{name} 3.5\n{name} 1\n", "to-csv", "--csv-delimiter", word, delimiter=delimiter)
    assert found[1:] == [[name, f"{name};a::b;{name}", "3.5"], [name, name, "1"]]


@pytest.mark.parametrize("name", ["=1+1", "+cmd", "-[View draw]", "@SUM(A1)"])
def test_formulas_stay_text(name):
    assert table(f"{name};{name} -3\n", "to-csv")[1] == [f"'{name}", f"'{name};{name}", "-3"]


def test_labels_are_columns_and_never_hide_a_field():
    script = "app 7 1.5: sched:sched_wakeup: comm==x pid=9 prio=-2\n"
    assert table(script, "to-csv") == [
        ["time", "comm", "tid", "symbol", "stack", "label:comm", "label:pid", "prio", "sched:sched_wakeup"],
        ["1.500000000", "app", "7", "[unknown]", "[unknown]", "'=x", "9", "-2", "1"]]


def test_an_unknown_column_is_refused_with_the_choices():
    done = profconv("to-csv", "--columns", "symbol,nope", stdin=SCRIPT, status=2)
    assert done.stdout == b"" and b"'nope'" in done.stderr and b"instructions" in done.stderr


def test_piped_equals_direct():
    assert shell("profconv | profconv to-csv", stdin=SCRIPT).stdout.decode() == text("to-csv", stdin=SCRIPT)
