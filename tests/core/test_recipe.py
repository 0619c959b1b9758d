import pytest

from inhand import InputError
from inhand.core.recipe import RECIPES, Recipe, load_recipe


@pytest.mark.parametrize("name", sorted(path.stem for path in RECIPES.glob("*.toml")))
def test_shipped_recipes_load(name):
    assert load_recipe(name).rounds.pathways == ("visual", "spatial")


def test_a_file_changes_only_what_it_names(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(b"\xef\xbb\xbf[hands.masks]\r\nbatch = 3\r\n")
    recipe = load_recipe(path)
    assert recipe.hands.masks.batch == 3
    assert recipe.hands.masks.steps == Recipe().hands.masks.steps


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[rounds]\nstep = 3", "rounds.step: no such setting"),
        ("[rounds]\nsteps = 0", "rounds.steps"),
        ("[seed]\nkind = 'gaze'", "seed.kind"),
        ("[seed]\nsigma = inf", "seed.sigma"),
        ("rounds = ", "not TOML"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_recipe(tmp_path / "mine.toml")
