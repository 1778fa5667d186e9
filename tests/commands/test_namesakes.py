"""Different functions of one name: overloads, clones and static functions."""
import re

import pytest

from support import text
from symbols_support import build, samples_at, symbols

SOURCE = """volatile int sink;
namespace ns {
void work(int) { sink = 1; }
void work(double) { sink = 2; }
struct Box { void get(); void get() const; virtual ~Box(); };
void Box::get() { sink = 3; }
void Box::get() const { sink = 4; }
Box::~Box() { sink = 5; }
void alone(int) { sink = 6; }
}
int main() {}"""
SAMPLES = {"_ZN2ns4workEi": 7, "_ZN2ns4workEd": 6, "_ZN2ns3Box3getEv": 5, "_ZNK2ns3Box3getEv": 4, "_ZN2ns3BoxD0Ev": 3,
           "_ZN2ns3BoxD1Ev": 2, "_ZN2ns5aloneEi": 1}
SHOWN = ["ns::work(int)", "ns::work(double)", "ns::Box::get()", "ns::Box::get() const", "ns::Box::~Box()",
         "ns::Box::~Box() #2", "ns::alone"]


def recording(folder, flags, samples):
    (folder / "app.cc").write_text(SOURCE)
    program = build(folder / "app", flags, str(folder / "app.cc"), "g++")
    found = symbols(program)
    (folder / "perf.data").write_bytes(
        samples_at(program, [found[name][0] for name, count in samples.items() for _ in range(count)]))
    return folder / "perf.data"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return recording(tmp_path_factory.mktemp("namesakes"), "-O0 -g0", SAMPLES)


def functions(*arguments):
    return re.findall(r" (ns::.*)$", text("report", *arguments), re.M)


def test_only_names_that_collide_show_their_parameters(data):
    assert functions(data) == SHOWN


@pytest.mark.parametrize("writer, pattern", [("to-dot", r'tooltip="(ns::.*?)"'),
                                             ("to-flamegraph", "<title>(ns::.*?) in")])
def test_pictures_have_the_names_of_the_report(data, writer, pattern):
    assert sorted(re.findall(pattern, text(writer, data))) == sorted(SHOWN)


def test_a_name_with_parameters_picks_one_overload(data):
    assert text("filter", "--symbols", "ns::work(double)", data, "then", "to-collapsed", "--show-as", "samples") == (
        "app;ns::work 6\n")


def test_overloads_compare_one_by_one(data, tmp_path):
    rebuilt = recording(tmp_path, "-O1", {"_ZN2ns4workEi": 2, "_ZN2ns4workEd": 9})
    shown = text("report", "--show-as", "samples", "--baseline", data, rebuilt)
    assert re.findall(r"^ +(\d+) +(\d+) .* (ns::work.*)$", shown, re.M) == [
        ("7", "2", "ns::work(int)"), ("6", "9", "ns::work(double)")]
