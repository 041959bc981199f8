"""Which column is the label, which only numbers the rows, and which class is +1."""

import numpy as np
import pandas as pd
import pytest

from svmlab import InvalidInputError, read_data

N = 12
A, B = np.random.default_rng(0).random((2, N)).round(3)
BITS, HALVES, THREE = np.arange(N) % 2, np.arange(N) // 6, np.arange(N) % 3
SHUFFLED = np.random.default_rng(1).permutation(N)
INDICES = {
    "from 1": np.arange(N) + 1,
    "from 0": np.arange(N),
    "from 101": np.arange(N) + 101,
    "shuffled": SHUFFLED,
    "with gaps": np.arange(N) ** 2,
}


def csv(*columns, names=None):
    return pd.DataFrame(dict(enumerate(columns))).to_csv(index=False, header=names or False)


@pytest.mark.parametrize("name", ["y", "Y", "label", "Class", "target", "好瓜", "类别"])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_named_label_is_found_anywhere(read, name, place):
    columns, names = [A, HALVES], ["size", "smoker"]
    columns.insert(place, BITS)
    names.insert(place, name)
    data = read(csv(*columns, names=names))
    assert (data.y.tolist(), data.feature_names) == (BITS.tolist(), ["size", "smoker"])


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (csv(A, B, BITS), "column3"),
        (csv(BITS, A, B), "column1"),
        (csv(INDICES["from 1"], BITS, A, B), "column2"),
        (csv(A, HALVES, 2 * BITS - 1), "column3"),
        (csv(A, B, BITS, names=["x", "y", "colour"]), "colour"),
        ("3,3,1\n4,3,1\n1,1,-1\n", "column3"),
        ("0,0,-1\n0,1,1\n1,0,1\n1,1,-1\n", "column3"),
    ],
)
def test_an_unnamed_label(read, text, label):
    assert read(text).label == label


@pytest.mark.parametrize(
    "text",
    [
        csv(BITS, A, HALVES),
        csv(BITS, A, 2 * HALVES - 1),
        csv(A, BITS, HALVES, names=["age", "passed", "sex"]),
        csv(A, BITS, B),
        csv(BITS, A, THREE),
        csv(A, HALVES, THREE, names=["size", "sex", "y"]),
        csv(A, HALVES, [""] * N, names=["size", "sex", "result"]),
        csv(A, BITS, HALVES, names=["size", "class", "label"]),
        csv(HALVES, BITS, BITS ^ HALVES, names=["x", "y", "xor"]),
        csv(A, B),
    ],
)
def test_a_label_in_doubt_is_asked_for(refused, text):
    assert "--label" in refused(text)


@pytest.mark.parametrize("names", [None, ["ill", "len", "smoker"], ["diagnosis", "len", "smoker"]])
@pytest.mark.parametrize(
    "first", [[*BITS[:-1], 11], [0.1, *BITS[1:-1], 10], THREE, THREE + 1, [*"ab" * 5, "a", "bb"]]
)
def test_a_first_column_like_labels_is_asked_about(read, refused, names, first):
    text = csv(first, A, HALVES, names=names)
    assert f"--label {names[0] if names else 'column1'}" in refused(text)
    assert read(text, -1, features=[1]).y.tolist() == HALVES.tolist()


def test_a_name_tips_the_balance_between_first_and_last(read, refused):
    assert "--label species" in refused(csv(SHUFFLED % 4, A, BITS, names=["species", "a", "sex"]))
    assert read(csv(THREE, A, BITS, names=["deck", "a", "survived"])).label == "survived"


@pytest.mark.parametrize(
    "columns",
    [
        (SHUFFLED % 5, A, BITS),
        (THREE * 10, A, BITS),
        (THREE, SHUFFLED % 3, BITS),
        (THREE, A, 2 * BITS - 1),
    ],
)
def test_a_first_feature_with_few_values_is_only_noted(read, columns):
    data = read(csv(*columns, names=["rooms", "a", "sold"]))
    assert data.label == "sold"
    assert "could hold classes too: rooms" in data.notes[0]


def test_columns_by_name_index_and_number(read, refused):
    text = csv(BITS, A, HALVES, names=["Sex", "size", "passed"])
    assert {read(text, key).label for key in ["Sex", "sex", 0, -3, "1"]} == {"Sex"}
    assert read(text, features="size,Sex").X.tolist() == np.column_stack([A, BITS]).tolist()
    assert "Sex, size, passed" in refused(text, "height")
    assert "cannot be a feature" in refused(text, "Sex", features=["Sex"])
    assert "only once" in refused(text, "Sex", features=["size", 1])
    assert "2 columns are named" in refused(csv(A, B, BITS, names=list("aay")), features="a")


@pytest.mark.parametrize("name", ["编号", "序号", "id", "No.", "", "Unnamed: 0", "PassengerId"])
@pytest.mark.parametrize("index", INDICES)
def test_named_row_numbers_are_left_out(read, name, index):
    data = read(csv(INDICES[index], A, BITS, names=[name, "a", "y"]))
    assert data.feature_names == ["a"]
    assert "row numbers" in repr(data)


@pytest.mark.parametrize("names", [None, ["melon", "a", "y"]])
@pytest.mark.parametrize("index", INDICES)
def test_possible_row_numbers_are_asked_about(read, refused, names, index):
    text = csv(INDICES[index], A, BITS, names=names)
    assert "may only number the rows" in refused(text)
    assert read(text, features=[0, 1]).X.shape == (N, 2)


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("样本", [1, 2, 3, 10, 11, 12]),
        ("Sample", SHUFFLED * 3),
        ("melon", np.delete(np.arange(1, 15), [2, 9])),
    ],
)
def test_likely_row_numbers_are_asked_about_anywhere(refused, place, name, ids):
    frame = pd.DataFrame({"a": A, "b": B, "y": BITS})[: len(ids)]
    frame.insert(place, name, ids)
    assert "--features a,b " in refused(frame.to_csv(index=False))


@pytest.mark.parametrize("values", [SHUFFLED * 3, np.arange(N) ** 2, [1, 2, 3, 10, 11, 12]])
def test_distinct_whole_numbers_are_kept_but_named(read, values):
    data = read(csv(A[: len(values)], values, BITS[: len(values)], names=["a", "pay", "y"]))
    assert data.feature_names == ["a", "pay"]
    assert "may only number the rows: pay" in data.notes[0]
    assert not read(csv(A, THREE, BITS, names=["a", "pay", "y"])).notes


def test_row_numbers_inside_a_matrix(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, X=np.column_stack([INDICES["from 1"], A, B]), y=BITS)
    with pytest.raises(InvalidInputError, match="--features feature2,feature3 "):
        read_data(path)
    assert read_data(path, features="feature2,feature3").X.T.tolist() == [A.tolist(), B.tolist()]
    np.savez(path, X=np.column_stack([INDICES["from 101"], A, B]), y=BITS)
    assert "may only number the rows: feature1" in read_data(path).notes[0]


def test_whole_numbers_can_be_features(read):
    assert read(csv(INDICES["from 1"], A, BITS, names=["x1", "x2", "y"])).X.shape == (N, 2)
    assert read(csv(SHUFFLED * 70, A, BITS, names=["pay", "a", "y"])).X.shape == (N, 2)
    assert read(csv(A, B, BITS, names=["index", "b", "y"])).X.shape == (N, 2)


def test_text_columns_name_the_option_that_works(read, refused):
    text = csv(list("rgb") * 4, A, B, BITS, names=["colour", "a", "b c", "y"])
    assert "--features 'a,b c'" in refused(text)
    assert read(text, features="a,b c").feature_names == ["a", "b c"]


@pytest.mark.parametrize(
    "pair", [(0, 1), (2, 4), ("no", "yes"), ("否", "是"), ("FALSE", "TRUE"), ("-", "+"), ("n", "y")]
)
def test_labels_stay_as_in_the_file(read, pair):
    labels = [pair[k] for k in BITS]
    data = read(csv(A, labels, names=["a", "y"]))
    assert (data.y.tolist(), data.classes) == (labels, pair)
    assert data.problem().y.tolist() == (2 * BITS - 1).tolist()
    flipped = read(csv(A, labels), positive=str(pair[0]))
    assert flipped.problem().y.tolist() == (1 - 2 * BITS).tolist()


def test_spellings_of_a_number_are_one_class(read):
    assert read("0.1,+1\n0.2,1.0\n0.3,1\n0.4,-1\n").y.tolist() == [1, 1, 1, -1]


def test_three_classes(read, refused):
    text = csv(A, list("abc") * 4)
    assert "--classes a,b" in refused(text)
    two = read(text + ",b\n", classes=["c", "a"], positive="a")
    assert (two.X[:, 0].tolist(), two.classes) == (A[THREE != 1].tolist(), ("c", "a"))
    assert "Left out 5 of the rows" in repr(two)
    assert (read(text, positive="b").problem().y > 0).tolist() == (THREE == 1).tolist()
    assert "no class 'd'" in refused(text, positive="d")
    assert "two different" in refused(text, classes="a,a")


def test_the_summary(read):
    text = csv(A, ["是"] * 5 + ["否"] * 7, names=["<b>密度", "好瓜"])
    words = " ".join(repr(read(text)).split())
    assert "rows 12 features 1: <b>密度 label column 好瓜 class +1 是 (5 of the rows)" in words
    assert "&lt;b&gt;" in read(text).to_html()
    assert "标记列" in repr(read(text, lang="zh"))


def test_standardized(read):
    X = read(csv(A * 1e200, [0.1] * N, BITS, names=["a", "b", "y"])).standardized().X
    np.testing.assert_allclose(X, np.column_stack([(A - A.mean()) / A.std(), np.zeros(N)]))
