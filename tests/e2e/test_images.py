"""Images, from read_file, mentions and prompts to the model, the journal and back."""

import json
import threading

import pytest
from support.kerf import wait_until
from support.media import encoded, images, picture, words
from support.model import Reply, call, calls, failure, say
from support.session import Session

SHOT = picture()
SEEN = ("image/png", SHOT)
LABEL = "[shot.png: PNG, 40×30, 4 KB]"
NO_USAGE = {}


def test_each_kind_is_known_by_its_content(kerf, model):
    kinds = [
        ("image/png", SHOT),
        ("image/jpeg", picture("JPEG")),
        ("image/jpeg", picture("JPEG", progressive=True, icc_profile=b"\xff\xc0" * 50000)),
        ("image/gif", picture("GIF")),
        ("image/webp", picture("WEBP")),
        ("image/webp", picture("WEBP", lossless=True)),
        ("image/webp", picture("WEBP", mode="RGBA")),
    ]
    for number, (_, content) in enumerate(kinds):
        kerf.write(f"{number}.txt", content)
    kerf.write("words.gif", "GIF89a is a format")
    names = [f"{number}.txt" for number in range(len(kinds))] + ["words.gif"]
    model.script(calls(*[("read_file", {"path": name}) for name in names]), say("Seen."))
    run = kerf.run("exec", "--json", "Look")
    assert sorted(images(model.requests[1])) == sorted(kinds)
    assert "1: GIF89a is a format" in words(model.requests[1])
    facts = [image for result in run.events("tool_result") for image in result.get("images", [])]
    assert sorted(facts, key=lambda image: image["name"]) == [
        {"mime": mime, "width": 40, "height": 30, "size": len(content), "name": name}
        for name, (mime, content) in zip(names, kinds, strict=False)
    ]


def test_one_that_models_refuse_says_why(kerf, model):
    faults = {
        "is 8001×1, and models take 8000 pixels a side": picture(size=(8001, 1)),
        "is over 3.75 MB": SHOT + bytes(4 << 20),
        "is a damaged PNG": SHOT[:-20],
        "is a damaged JPEG": picture("JPEG")[:30],
        "is a damaged WebP": picture("WEBP")[:-5],
        "is a binary": picture("BMP"),
    }
    for number, content in enumerate(faults.values()):
        kerf.write(f"f{number}", content)
    model.script(calls(*[("read_file", {"path": f"f{n}"}) for n in range(len(faults))]), say("No."))
    kerf.run("exec", "Look")
    assert not images(model.requests[1])
    for number, cause in enumerate(faults):
        assert f"f{number} {cause}" in words(model.requests[1])


def test_call_tool_passes_one_on_and_the_gate_applies(kerf):
    kerf.write("shot.png", SHOT)
    result = kerf.tool("call_tool", name="read_file", arguments={"path": "shot.png"})
    assert (result["text"], result["images"][0]["size"]) == (LABEL, len(SHOT))
    kerf.write("../shot.png", SHOT)
    refused = kerf.tool("read_file", path="../shot.png")
    assert refused["denied"] and "images" not in refused


def test_a_mention_is_stored_once_and_resumed_but_not_exported(kerf, model):
    file = kerf.write("shot.png", SHOT)
    model.script(say("Seen."), say("Again."))
    run = kerf.run("exec", "--json", "What is @shot.png?")
    file.unlink()
    (journal,) = kerf.journals()
    stored = [f for f in journal.parent.rglob("*") if f.is_file()]
    (blob,) = [f for f in stored if encoded(SHOT) in f.read_text()]
    assert blob.parent.name == journal.stem

    session = Session(kerf, resume=True)
    session.turn("prompt", text="And now?")
    assert [images(request) for request in model.requests] == [[SEEN], [SEEN]]
    shown = [run.stdout, json.dumps(session.seen, ensure_ascii=False)]
    for kind in ("json", "md"):
        shown.append(kerf.read(session.ask("export", format=kind)["result"]["path"]).decode())
    assert all(LABEL in text and encoded(SHOT)[:40] not in text for text in shown)
    session.close()


def test_prompts_and_steers_carry_them_and_bad_ones_are_refused(kerf, model):
    session, hold, other = Session(kerf), threading.Event(), picture("JPEG")
    good = {"base64": encoded(SHOT)}
    for bad, cause in [
        ("x", "must be a list"),
        ([{"mime": "image/png", "base64": "aGk="}], "is not a PNG"),
        ([7], "is not a PNG"),
        ([good] * 21, "up to 20 images"),
    ]:
        assert cause in session.turn("prompt", text="Look", images=bad)["message"]
        assert cause in session.ask("steer", message="m", text="x", images=bad)["error"]["message"]
    model.script(Reply([hold, *call("list_file").parts]), say("Seen."))
    session.send("prompt", text="Look", images=[good])
    wait_until(lambda: model.requests)
    wrongly_typed = {"mime": "image/png", "base64": encoded(other)}
    session.ask("steer", message="m", text="And this", images=[wrongly_typed])
    hold.set()
    session.until("turn_end")
    assert images(model.requests[1]) == [SEEN, ("image/jpeg", other)]
    assert "base64" not in json.dumps(session.seen[-12:])
    session.close()


def test_the_window_counts_tokens_and_a_summary_gets_the_name(kerf, model):
    session = Session(kerf)
    large = {"base64": encoded(picture(size=(1000, 750))), "name": "chart"}
    model.script(say("Seen.", usage=NO_USAGE), say("Yes.", usage=NO_USAGE), say("Notes."))
    session.turn("prompt", text="Look", images=[large])
    parts = {part["name"]: part["tokens"] for part in session.ask("context")["result"]["parts"]}
    assert 1000 <= parts["Your messages"] < 1020
    session.turn("prompt", text="Sure?")
    assert session.turn("compact")["reason"] == "done"
    assert "[chart: PNG, 1000×750" in words(model.requests[2]) and not images(model.requests[2])
    session.close()


def test_a_request_has_only_the_latest_images(kerf, model):
    session = Session(kerf)
    shots = [picture(seed=seed) for seed in range(25)]
    for at in range(0, 25, 5):
        model.script(say("Seen."))
        batch = [{"base64": encoded(shot)} for shot in shots[at : at + 5]]
        session.turn("prompt", text="Look", images=batch)
    assert [len(images(request)) for request in model.requests] == [5, 10, 15, 20, 10]
    assert [content for _, content in images(model.requests[-1])] == shots[15:]
    assert words(model.requests[-1]).count("room only for the latest images") == 15
    session.close()


def test_a_model_that_cannot_see_is_told_so_and_the_user_once(kerf, model):
    kerf.settings(multimodal=False)
    kerf.write("shot.png", SHOT)
    model.script(call("read_file", path="shot.png"), call("list_file"), say("I cannot see."))
    (notice,) = kerf.run("exec", "--json", "Look").events("notice")
    assert '"multimodal" is false' in notice["text"]
    assert not any(map(images, model.requests))
    assert "shot.png is not shown" in model.results()[0] and '"multimodal"' in model.results()[0]


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "Invalid content type. image_url is only supported by certain models."),
        failure(500, "image input is not supported - hint: you may need to provide the mmproj"),
        failure(404, "No endpoints found that support image input"),
        failure(400, "messages[1].content must be a string"),
    ],
)
def test_a_refusal_costs_the_images_and_not_the_session(kerf, model, refusal):
    kerf.write("shot.png", SHOT)
    model.script(refusal, say("I cannot see."), say("Fine."), say("Seen."))
    run = kerf.run("exec", "--json", "Look at @shot.png")
    assert run.status == 0 and "goes on without the images" in run.events("notice")[0]["text"]
    assert kerf.run("exec", "--continue", "Go on").status == 0
    assert "server refused it" in words(model.requests[2])
    kerf.run("exec", "--continue", "Try @shot.png again")
    assert [images(request) for request in model.requests] == [[SEEN], [], [], [SEEN]]


@pytest.mark.parametrize(
    "fault", [failure(400, "Unknown parameter"), failure(413, "Over the tokens per minute")]
)
def test_another_failure_keeps_the_images(kerf, model, fault):
    kerf.write("shot.png", SHOT)
    model.script(fault, say("Seen."))
    assert kerf.run("exec", "Look at @shot.png").status == 1
    kerf.run("exec", "--continue", "Go on")
    assert images(model.requests[1]) == [SEEN]


def test_a_vision_model_describes_once_and_a_model_that_sees_gets_the_image(kerf, model):
    kerf.settings(multimodal=False, vision_model="seer")
    kerf.write("shot.png", SHOT)
    model.script(say("A red button."), say("It is red."), say("Yes."), say("I see it."))
    run = kerf.run("exec", "--json", "Look at @shot.png")
    assert [notice["level"] for notice in run.events("notice")] == ["info"]
    assert len(run.events("usage")) == 1
    session = Session(kerf, resume=True)
    session.turn("prompt", text="Sure?")
    session.ask("set_model", model="seer")
    session.turn("prompt", text="And you?")
    assert [(r["model"], images(r), "A red button." in words(r)) for r in model.requests] == [
        ("seer", [SEEN], False),
        ("test-model", [], True),
        ("test-model", [], True),
        ("seer", [SEEN], False),
    ]
    session.close()


def test_a_vision_model_that_fails_is_reported_and_not_asked_again(kerf, model):
    kerf.settings(vision_model="seer")
    kerf.write("shot.png", SHOT)
    model.script(failure(400, "No images"), failure(400, "Broken"), call("list_file"), say("Oh."))
    run = kerf.run("exec", "--json", "Look at @shot.png")
    assert run.status == 0 and [r["model"] for r in model.requests].count("seer") == 1
    warning = run.events("notice")[-1]["text"]
    assert '"vision_model" did not describe shot.png' in warning and "Broken" in warning
