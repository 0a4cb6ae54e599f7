import json

import pytest
from support.model import say


@pytest.fixture
def bare(kerf):
    for name in ("MODEL", "BASE_URL", "API_KEY"):
        del kerf.env[name]
    return kerf


def used(kerf, model, *flags):
    model.script(say("hi"))
    run = kerf.run("exec", *flags, "hi")
    assert run.status == 0, run
    return model.requests[-1]["model"], model.headers[-1]["Authorization"]


def test_flags_beat_environment_beats_file(bare, model):
    bare.settings(model="file", base_url=model.url, api_key="file-key")
    assert used(bare, model) == ("file", "Bearer file-key")
    bare.env |= {"MODEL": "env", "API_KEY": "env-key"}
    assert used(bare, model) == ("env", "Bearer env-key")
    assert used(bare, model, "--model", "flag") == ("flag", "Bearer env-key")


def test_common_variables_count_only_beside_model(bare, model):
    bare.settings(model="file", base_url=model.url, api_key="file-key")
    bare.env |= {"BASE_URL": "not a URL", "API_KEY": "other", "MODEL_STYLE": "x", "MODEL": ""}
    assert used(bare, model) == ("file", "Bearer file-key")


def test_key_does_not_follow_to_another_server(bare, model):
    bare.settings(model="file", api_key="file-key")
    assert used(bare, model, "--base-url", model.url) == ("file", None)


def test_workspace_settings_are_ignored(kerf, model):
    kerf.write(".agents/settings.json", json.dumps({"sandbox": "none", "system": "PLANTED"}))
    kerf.write(".env", "KERF_SANDBOX=none\n")
    model.script(say("hi"))
    assert kerf.run("exec", "--json", "hi").events("session")[0]["sandbox"] == "full"
    assert "PLANTED" not in json.dumps(model.requests)


def test_kerf_home_moves_the_file(bare, model):
    bare.env["KERF_HOME"] = str(bare.settings(model="moved", base_url=model.url).parent)
    bare.env["XDG_CONFIG_HOME"] = str(bare.root / "elsewhere")
    assert used(bare, model)[0] == "moved"


def test_file_as_people_save_it(bare, model):
    text = f'\ufeff\r\n{{\r\n"Model": " m ",\r\n\r\n"BASE_URL": "{model.url}",\r\n'
    bare.settings().write_text(text + '"sandbox": "Full", "max_output": "9", "api_key": null}\r\n')
    assert used(bare, model) == ("m", None)


def test_blank_file_is_no_settings(kerf, model):
    kerf.settings().write_text("\ufeff\n")
    assert used(kerf, model)[0] == "test-model"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"model": "a",\n}', "line 3"),
        ('{"model": "a",\n}\n', "(JSON has no comma after the last item)"),
        ('{"pass_env": ["A", ]}', "(JSON has no comma after the last item)"),
        ('{\n// mine\n"model": "a"}', "(JSON has no comments)"),
        ('{"model": "a" /* mine */}', "(JSON has no comments)"),
        ("[]", "not a JSON object"),
        pytest.param("[" * 5000, "nested over 1000 deep", id="deep"),
        ('{"model": 4}', '"model" must be text'),
        ('{"max_iterations": 1.5}', "must be a whole number above 0"),
        ('{"idle_timeout": "nan"}', "must be a number above 0"),
        ('{"sandbox": "off"}', "must be one of full"),
        pytest.param(" " * 2_000_000, "at most 1 MB", id="huge"),
    ],
)
def test_bad_file_is_named_and_left_alone(kerf, text, cause):
    file = kerf.settings()
    file.write_text(text)
    run = kerf.run("exec", "hi")
    assert run.status == 1
    assert str(file) in run.stderr and cause in run.stderr
    assert file.read_text() == text


def test_bad_variable_is_named(kerf):
    kerf.env["MAX_ITERATIONS"] = "many"
    assert 'MAX_ITERATIONS must be a whole number above 0, not "many"' in kerf.run("doctor").stderr


def test_bad_flag_value_is_wrong_usage(kerf):
    run = kerf.run("exec", "--sandbox", "half", "hi")
    assert run.status == 2 and '"half"' in run.stderr


def test_unknown_key_gets_a_suggestion(kerf):
    kerf.settings(modle="x")
    assert 'Did you mean "model"?' in kerf.run("doctor").stderr


def test_model_flag_makes_the_common_variables_count(bare, model):
    bare.settings(model="file", base_url=model.url + "/other", api_key="file-key")
    bare.env |= {"BASE_URL": model.url, "API_KEY": "env-key"}
    assert used(bare, model, "--model", "flag") == ("flag", "Bearer env-key")
    assert model.paths == ["/v1/chat/completions"]


def test_needed_variable_is_not_ignored_silently(bare, model):
    bare.settings(model="file")
    bare.env["BASE_URL"] = model.url
    assert "BASE_URL is ignored: it counts only beside MODEL" in bare.run("doctor").stderr


def test_unreachable_file_is_an_error(kerf):
    file = kerf.settings()
    file.unlink()
    file.symlink_to(file)
    run = kerf.run("exec", "hi")
    assert run.status == 1 and f"Cannot read {file}" in run.stderr


def test_extension_folders_take_a_tilde_and_a_missing_one_is_named(kerf):
    kerf.install("probe", kerf.home / "more")
    kerf.settings(extension_dirs="~/more, ~/gone,")
    run = kerf.run("tool")
    assert "get_state" in run.stdout
    assert run.stderr == f"kerf: extension_dirs: {kerf.home}/gone is not a folder.\n"
