"""What `breakeven lift` makes of a user's table, C file and parameters."""

import pytest

DUMP = """void sample(be_rng *rng, double *out)
{
    for (int i = 0; i < be_data_count(rng); i++)
        out[i] = be_data(rng, i);
}
"""
TABLE_TO_HELPER = """typedef struct { double weight; } entry;
static const entry entries[3] = {{1}, {2}, {4}};
static const entry *last(const entry *all, int n) { return n ? &all[n - 1] : NULL; }
double sample(be_rng *rng) { return last(entries, 3)->weight + !last(entries, 0); }
"""


@pytest.fixture
def lift(run, tmp_path):
    """Gives the finished command, and the numbers of its one run."""

    def lift_source(source, *flags, encoding="utf-8", device="none", **options):
        (tmp_path / "mine.c").write_text(source, encoding=encoding)
        common = ("--runs", 1, "--device", device, "--csv", "out.csv")
        done = run("breakeven", "lift", "mine.c", *common, *flags, **options)
        row = "nan" if done.returncode else (tmp_path / "out.csv").read_text().split()[1]
        return done, [float(word) for word in row.split(",") if word != "nan"]

    return lift_source


@pytest.fixture
def read(lift, tmp_path):
    def read_table(text, columns, **options):
        (tmp_path / "in.csv").write_text(text)
        flags = [f"--column={name}" for name in columns]
        return lift(DUMP, "--outputs", 6, "--data", "in.csv", *flags, **options)

    return read_table


@pytest.mark.parametrize(
    ("text", "columns", "numbers", "statement"),
    [
        (",x\n0,2.5\n1,3\n", ["x"], [2.5, 3], "2 rows of 1 column; header on line 1: x"),
        (",0\n0,2.5\n", ["2"], [2.5], "1 row of 1 column; header on line 1: 0"),
        ("n,a,b\n#1,1,2\nz,3,4\n", ["b", "a"], [2, 1, 4, 3], "2 rows of 2 columns"),
        ("p,1\nq,2\n", ["2"], [1, 2], "2 rows of 1 column; no header"),
        ("2,31\n3,87\n2,95\n", [], [2, 31, 3, 87, 2, 95], "3 rows of 2 columns; no header"),
        ("v\n1,234\n#2\n0,5\n", [], [1.234, 0.5], "commas; header on line 1: v; 1 comment"),
    ],
)
def test_what_was_read_is_stated(read, text, columns, numbers, statement):
    done, got = read(text, columns)
    assert got == numbers
    assert statement in done.stdout


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        (",x\n0,2.5\n", [], "--column"),
        (",0\n0,2.5\n", [], "--column"),
        ('"","x"\n"1",2.5\n', [], "--column"),
        ('"x"\n"1" 2.5\n', [], "line 2, column 2"),
        ('"x"\n"1",2\n', [], "line 2, column 1"),
        ('v\n"1,234"\n987\n', [], "thousands"),
        ("a\tb\n5\t-12,345\n", ["b"], "thousands"),
        ("1,234\n987\n", [], "line 2, column 2"),
        ('v\n1\n""\n2\n', [], "line 3, column 1"),
        ("a,b\n1,2\n", ["c"], "names c"),
        ("My data\na,b\n1,2\n", [], "title"),
        ("1,2\n", ["3"], "column 3"),
        *[(f"{cell}\n3\n", [], "line 1") for cell in ("2.31x", "O.5", "NA", "#N/A", "-")],
    ],
)
def test_what_is_ambiguous_is_refused(read, text, columns, cause):
    assert cause in read(text, columns, expect=2)[0].stderr


@pytest.mark.parametrize(
    ("declaration", "fits", "wraps"),
    [
        ("static const int N = 3;", 2**31 - 1, 2**31),
        ("const int A = (1), N = 3;", -(2**31), -(2**31) - 1),
        ("const unsigned N = 3;", 3e9, -1),
        ("const short int N = 3;", 32767, 32768),
        ("typedef unsigned char byte; const byte N = 3;", 255, 256),
        ("const long long N = 3;", 3e9, 1e19),
        ("enum { N = 3 };", 7, 3e9),
        ("#define N 3", 7, 3e9),
        ("#define N 3L\nconst unsigned copy = N;", 3e9, 5e9),
    ],
)
def test_a_parameter_never_wraps(lift, declaration, fits, wraps):
    source = declaration + "\ndouble sample(be_rng *rng) { return N; }\n"
    assert lift(source, f"--param=N={fits}")[1] == [fits]
    assert "cannot be" in lift(source, f"--param=N={wraps}", expect=2)[0].stderr


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_a_file_and_its_header_as_windows_saves_them(lift, tmp_path, encoding):
    (tmp_path / "mine.h").write_text("#define N 7 // µm\r\n", encoding=encoding)
    source = '#include "mine.h"\r\ndouble sample(be_rng *rng) { return N; }'
    assert lift(source, encoding=encoding)[1] == [7]


def test_a_table_goes_to_a_helper_on_the_simulator(lift, simulator):
    done, got = lift(TABLE_TO_HELPER, device="sim")
    assert got == [5] and "agree exactly" in done.stdout


def test_a_table_goes_to_a_helper_on_cuda(lift, simulator, standin):
    done, got = lift(TABLE_TO_HELPER, device="cuda", env=standin)
    assert got == [5] and "agree exactly" in done.stdout
