"""kerf --local with the real llama-server."""

import subprocess

from asking import ask, assert_well_formed


def test_it_answers_and_leaves_no_server(serverless, weights):
    link = serverless.root / weights.name
    link.symlink_to(weights)
    assert_well_formed(ask(serverless, "Hello! Who are you?", "--local", link))
    assert str(link) not in subprocess.check_output(["ps", "-eww", "-o", "args"], text=True)


def test_a_damaged_file_is_explained_in_its_words(serverless, weights):
    with weights.open("rb") as whole:
        serverless.write("cut.gguf", whole.read(1 << 20))
    run = serverless.run("exec", "--local", "cut.gguf", "Hello.")
    assert run.status == 1 and "failed to load model" in run.stderr, run
