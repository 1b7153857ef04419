from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from predictor.ensemble.forest import Forest
from predictor.training.ensemble_features import encode, fit_features, matrix_of, train_tokenizer
from predictor.training.ensemble_training import fit_members, member_arrays
from predictor.training.recipe import load_recipe
from tests import made_up

RECIPE = replace(
    load_recipe().ensemble,
    lightgbm={"n_estimators": 20, "min_child_samples": 5},
    catboost={"iterations": 20, "depth": 4},
    tree_features=60,
)


@pytest.fixture(scope="module")
def rows():
    texts = [row["text"] for row in made_up.rows()]
    return encode(train_tokenizer(texts, 150), texts)


@pytest.mark.parametrize("ngrams", [(1, 3), (3, 5)])
def test_features_match_scikit_learn(rows, ngrams):
    ours = matrix_of(rows, fit_features(rows, replace(RECIPE, ngrams=ngrams, min_texts=2)))
    vectorizer = TfidfVectorizer(ngram_range=ngrams, min_df=2, sublinear_tf=True, token_pattern=r"\d+")
    theirs = vectorizer.fit_transform(" ".join(map(str, row)) for row in rows)
    assert ours.shape == theirs.shape
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-3)


def test_the_stored_members_match_their_libraries(rows):
    matrix = matrix_of(rows, fit_features(rows, RECIPE))
    members, columns = fit_members(matrix, np.arange(len(rows)) % 2, RECIPE, len(rows), seed=0, threads=1)
    bayes, sgd, lightgbm, catboost = members
    arrays = member_arrays(members, columns)
    linear = matrix @ arrays["linear.slopes"].astype(float) + arrays["linear.intercepts"]
    assert linear[:, 0] == pytest.approx(np.diff(bayes.predict_joint_log_proba(matrix))[:, 0], rel=2e-3, abs=0.02)
    assert linear[:, 1] == pytest.approx(sgd.decision_function(matrix), rel=2e-3, abs=0.2)
    narrow = matrix[:, columns]
    expected = {
        "lightgbm": lightgbm.booster_.predict(narrow, raw_score=True),
        "catboost": catboost.predict(narrow, prediction_type="RawFormulaVal"),
    }
    for name, margins in expected.items():
        forest = Forest(*(arrays[f"{name}.{part}"] for part in Forest._fields))
        assert [forest.margin(row) for row in narrow.toarray()] == pytest.approx(margins, abs=1e-6)
