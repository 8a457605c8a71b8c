"""Videos. Most tests compose in this process, as starting the worker would be most of their time."""

import io
import os
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
from conftest import glos
from footage import beep_time, read_video, write_footage
from PIL import Image

from glos_core import GlosError, save
from glos_core.export.delivery import Delivery
from glos_core.export.gltf_document import GltfDocument
from glos_core.export.video import progress, quick_renderer
from glos_core.export.video.camera import Camera, signer_views
from glos_core.export.video.captions import Caption, captions_of
from glos_core.export.video.composing import Composer
from glos_core.export.video.encoding import exact_rate
from glos_core.export.video.figure import Figure
from glos_core.export.video.framing import framed, window_around
from glos_core.export.video.layout import Layout
from glos_core.export.video.lettering import Lettering
from glos_core.export.video.options import CORNERS, FRAMINGS
from glos_core.export.video.order import Order
from glos_core.export.video.shot import CHARACTER, Shot
from glos_core.motion.cues import Cue
from glos_core.motion.skeleton import JOINT

ORANGE, GREEN = (230, 120, 20), (20, 180, 60)


@pytest.fixture(scope="module")
def motion(generator):
    return generator.generate("Hello, father.", fps=4)


@pytest.fixture(scope="module")
def shot_folder(tmp_path_factory, motion):
    folder = tmp_path_factory.mktemp("shot")
    save(motion, folder / CHARACTER)
    return folder


@pytest.fixture
def compose(shot_folder, motion, monkeypatch):
    """A function that makes a video of the motion, and returns its notes."""
    monkeypatch.setattr(quick_renderer, "SHADOW_PIXELS", 128)

    def compose(path, folder=shot_folder, signing_seconds=0.5, **options):
        Shot(motion.fps, (), signing_seconds, is_closed=True).write(folder)
        composer = Composer(Order(folder, path, Delivery(**options)), lambda share: None)
        composer.write()
        return composer.notes

    return compose


def plain(colour, frames, width=160, height=96):
    return [np.full((height, width, 3), colour, np.uint8)] * frames


def test_the_command_line_needs_no_blender_and_keeps_an_ntsc_rate_and_the_colour(tmp_path):
    options = "--fps", "30000/1001", "--speed", 4, "--size", "65x48", "--background", "e67814"
    environment = os.environ | {"GLOS_BLENDER": "none"}
    result = glos("generate", "--glosses", "ME", *options, "-o", "#1 é%d.mp4", cwd=tmp_path, env=environment)
    assert "66x48" in result.stderr
    (path,) = tmp_path.iterdir()
    with av.open(str(path)) as file:
        video = file.streams.video[0]
        assert (video.average_rate, video.pix_fmt, video.name) == (Fraction(30000, 1001), "yuv420p", "h264")
        assert (video.colorspace, video.color_primaries, video.color_trc, video.color_range) == (1, 1, 1, 1)
        assert f"{video.frames} frames" in result.stderr
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    assert np.abs(read_video(path)[0][:, :, :4, :3] - ORANGE).max() <= 3


def test_rates():
    rates = [exact_rate(fps) for fps in (23.976, 23.98, 29.97, 59.94, 24, 12.5, 1)]
    assert rates == [*(Fraction(1000 * rate, 1001) for rate in (24, 24, 30, 60)), 24, 12.5, 1]


def test_a_white_figure_has_smooth_edges_and_no_dark_fringe_in_any_transparent_file(tmp_path, compose, motion):
    save(motion.cut(2, 4), tmp_path / CHARACTER)
    document = GltfDocument.read(tmp_path / CHARACTER)
    white = {"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1]}, "extensions": {"KHR_materials_unlit": {}}}
    document.content["materials"] = [white] * len(document.content["materials"])
    document.write_glb(tmp_path / CHARACTER)
    for name in ("a.png", "a.mov", "a.webm"):
        compose(tmp_path / name, folder=tmp_path, size="95x128")
    frames = np.array([Image.open(path) for path in sorted(tmp_path.glob("a.*.png"))], float)
    alpha = frames[..., 3]
    assert frames.shape == (2, 128, 95, 4)
    assert not alpha[:, 0].any()
    assert ((alpha > 0) & (alpha < 255)).sum() > 0.05 * (alpha == 255).sum() > 0
    on_or_beside = (alpha + np.roll(alpha, 1, 2) + np.roll(alpha, -1, 2)) > 0
    for pictures in (frames, read_video(tmp_path / "a.mov")[0], read_video(tmp_path / "a.webm")[0]):
        assert pictures[on_or_beside][:, :3].min() > 235
        assert np.abs(pictures[..., 3] - alpha).mean() < 2


def test_a_texture_gives_its_colours_upright_and_its_holes(tmp_path, compose, motion):
    save(motion.cut(0, 1), tmp_path / CHARACTER)
    figure, file = Figure(tmp_path / CHARACTER, motion.fps), io.BytesIO()
    document, stripes = figure.document, [(*ORANGE, 255), (0, 0, 0, 0), (*GREEN, 255)]
    Image.fromarray(np.repeat(np.array(stripes, np.uint8)[:, None], 32, 0).repeat(96, 1)).save(file, "PNG")
    for primitive in (primitive for mesh in document.content["meshes"] for primitive in mesh["primitives"]):
        heights = figure.values(primitive["attributes"]["POSITION"])[:, [1, 1]]
        primitive["attributes"]["TEXCOORD_0"] = document.add_accessor(1 - heights / 2, "VEC2")
        primitive["material"] = 0
    views = document.content["bufferViews"]
    views.append({"buffer": 0, "byteOffset": len(document.binary), "byteLength": len(file.getvalue())})
    document.binary.extend(file.getvalue())
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": "MASK"}
    document.content |= {"images": [{"bufferView": len(views) - 1}], "textures": [{"source": 0}]}
    document.content["materials"] = [material | {"extensions": {"KHR_materials_unlit": {}}}]
    document.write_glb(tmp_path / CHARACTER)
    compose(tmp_path / "a.png", folder=tmp_path, size="96x96", framing="full")
    picture = np.array(Image.open(tmp_path / "a.00000.png"))
    assert {tuple(pixel) for pixel in picture[15:22].reshape(-1, 4) if pixel[3] == 255} == {stripes[0]}
    assert {tuple(pixel) for pixel in picture[70:85].reshape(-1, 4) if pixel[3] == 255} == {stripes[2]}
    assert not picture[42:50, 45:51, 3].any()


def test_blenders_renderer_sees_what_the_quick_one_does(tmp_path, compose, motion):
    save(motion.cut(2, 3), tmp_path / CHARACTER)
    compose(tmp_path / "quick.png", folder=tmp_path, size="64x80")
    save(motion.cut(2, 3), tmp_path / "blender.png", size="64x80", renderer="workbench")
    quick, blender = (
        np.array(Image.open(tmp_path / f"{name}.00000.png"))[..., 3] > 127 for name in ("quick", "blender")
    )
    assert (quick & blender).sum() > 0.93 * (quick | blender).sum() > 0


def test_frames_come_whole_or_not_at_all_and_stale_ones_are_set_aside(tmp_path, motion):
    for name in ("a.00000.png", "a.00002.png", "a.2027.png"):
        (tmp_path / name).write_text("earlier")

    def cancel(share):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save(motion, tmp_path / "a.png", size=(32, 32), progress=cancel)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 3
    shares = []
    (note,) = save(motion.cut(0, 2), tmp_path / "a.png", size=(32, 32), progress=shares.append)
    assert (shares == sorted(shares), shares[-1], "a.00002.png" in note) == (True, 1, True)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["a.00000.png", "a.00001.png", "a.00002.png.old", "a.2027.png"]


@pytest.mark.parametrize(
    ("head", "pelvis", "up"),
    [((0, 1.45, 0.2), (0, 0.9, 0), 1), ((0, 1.5, 0.15), (0, 1.1, -0.45), 1), ((0, 1.4, 0.2), (0, 1.4, -0.5), 2)],
    ids=["the head juts forwards", "the body stoops", "the file has Z up"],
)
def test_the_camera_is_upright_whatever_the_posture(head, pelvis, up):
    arm = {"right_shoulder": -0.2, "left_shoulder": 0.2, "left_elbow": 0.7, "left_wrist": 1.2}
    places = {"head": head, "pelvis": pelvis} | {joint: (x, 1.4, 0) for joint, x in arm.items()}
    matrices = {joint: np.eye(4)[None] for joint in places}
    for joint, place in places.items():
        matrices[joint][0, :3, 3] = place
    (view,) = signer_views(matrices, 30, world_up=(0, 1, 0))
    np.testing.assert_allclose(view[:2, :3], np.eye(3)[[0, up]], atol=1e-6)


@pytest.mark.parametrize("walks", [False, True])
def test_the_hands_stay_in_the_picture_however_far_they_reach(tmp_path, motion, walks):
    rotations = motion.rotations.copy()
    rotations[2], rotations[3] = 0, 0  # the arms straight out, and then one straight up
    rotations[3, JOINT["left_shoulder"]] = 0, 0, 1.8
    save(replace(motion, rotations=rotations), tmp_path / "a.glb")
    if walks:
        document = GltfDocument.read(tmp_path / "a.glb")
        animation, path = document.content["animations"][0], np.outer(np.arange(len(motion)), [0.3, 0, 0.2])
        target = {"node": document.content["scenes"][0]["nodes"][0], "path": "translation"}
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        animation["samplers"].append(animation["samplers"][0] | {"output": document.add_accessor(path, "VEC3")})
        document.write_glb(tmp_path / "a.glb")
    figure = Figure(tmp_path / "a.glb", motion.fps)
    hand_bones = [figure.bone(name) for name in JOINT if name.endswith(("wrist", "1", "2", "3")) and "_" in name]
    for framing in FRAMINGS:
        camera, hands = Camera(figure, Shot(4, (), None).bones, motion.fps, framing), []
        for frame, part in ((frame, part) for frame in range(len(motion)) for part in figure.parts):
            on_hand = np.isin(np.array(figure.joint_nodes)[part.joints[:, 0]], hand_bones)
            skin = (camera.view(frame) @ figure.skin_matrices(np.array([frame]))[0])[part.joints[on_hand]]
            points = np.pad(part.positions[on_hand], ((0, 0), (0, 1)), constant_values=1)
            hands.append(np.einsum("vj,vjab,vb->va", part.weights[on_hand], skin, points)[:, :3])
        reached = window_around(np.concatenate(hands))
        assert 1.4 < reached.half_width < 2.1
        for aspect in (0.4, 1, 2.4):
            window = framed(camera.needed, framing, aspect, caption_share=0.2)
            above_captions = window._replace(bottom=window.bottom + 0.2 * (window.top - window.bottom))
            assert above_captions.including(reached) == above_captions
            assert 2 * window.half_width == pytest.approx(aspect * (window.top - window.bottom))


@pytest.mark.parametrize(
    ("source", "sound", "output"),
    [("a.mp4", "aac", "b.mp4"), ("a.mov", "pcm_s16le", "b.mp4"), ("a.ts", "aac", "b.mov"), ("a.mkv", "aac", "b.webm")],
)
def test_over_keeps_the_sound_and_each_frames_own_time(tmp_path, compose, source, sound, output):
    start = 10_000 if source == "a.ts" else 0
    times = [start + time for time in (0, 100, 200, 230, 400, 500, 650, 750, 850)]
    over = write_footage(tmp_path / source, plain(GREEN, len(times)), times, Fraction(1, 1000), sound=sound)
    assert compose(tmp_path / output, over=over, background="navy", corner="top-left") == []
    (pictures, written_times), source_times = read_video(tmp_path / output), read_video(over)[1]
    since_first = [[float(time - times[0]) for time in times] for times in (written_times, source_times)]
    assert since_first[0] == pytest.approx(since_first[1], abs=1e-3)
    beep = beep_time(tmp_path / output) - written_times[0]
    assert beep == pytest.approx(beep_time(over) - source_times[0], abs=0.003)
    assert written_times[0] < 0.05
    assert np.abs(pictures[:, 60:, 60:, :3] - GREEN).max() <= 4
    assert np.abs(pictures[:, 8, 6, :3] - (0, 0, 128)).max() < 25


def test_over_holds_the_last_picture_for_longer_signing_and_moves_during_a_still(tmp_path, compose, motion):
    pictures = [*plain(GREEN, 3), *plain(ORANGE, 1)]
    over = write_footage(tmp_path / "a.mp4", pictures, [0, 1, 2, 7], Fraction(1, 8))
    notes = compose(tmp_path / "b.mp4", over=over, signing_seconds=None, inset=0.8, background="transparent")
    written, times = read_video(tmp_path / "b.mp4")
    assert times == [Fraction(number, 8) for number in range(2 * len(motion))]
    assert np.abs(written[[6, -1], 0, 0, :3] - [GREEN, ORANGE]).max() <= 4
    assert np.abs(written[5] - written[2]).max() > 60
    assert any("outlasts" in note for note in notes)


@pytest.mark.parametrize(
    "tags",
    [{"rotation": 90}, {"rotation": 180, "matrix": "ITU601"}, {"color_range": 2}, {"pix_fmt": "yuv422p10le"}],
    ids=str,
)
def test_over_shows_the_footage_upright_and_in_its_colours(tmp_path, compose, tags):
    picture = plain(GREEN, 1)[0]
    picture[:32, :32] = ORANGE
    over = write_footage(tmp_path / "a.mp4", [picture] * 2, [0, 1], Fraction(1, 4), **tags)
    compose(tmp_path / "b.mp4", over=over, inset=0.2, corner="top-right")
    written, upright = read_video(tmp_path / "b.mp4")[0][0], np.rot90(picture, tags.get("rotation", 0) // 90)
    assert written.shape[:2] == upright.shape[:2]
    for corner in ((8, 8), (-8, 8), (-8, -8)):
        assert np.abs(written[corner][:3] - upright[corner]).max() <= 4


def test_over_reads_tags_in_any_encoding_and_tells_of_a_file_that_breaks_off(tmp_path, compose):
    whole = write_footage(tmp_path / "a.mp4", plain(GREEN, 16), range(16), Fraction(1, 4))
    assert not compose(tmp_path / "b.mp4", over=whole)
    with (
        av.open(str(whole)) as source,
        av.open(str(tmp_path / "c.mp4"), "w", options={"movflags": "faststart"}) as copy,
    ):
        copy.metadata["title"], stream = "Cafe!", copy.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux() if packet.size]
        lost = sum(packet.size for packet in packets[5:])
        for packet in packets:
            packet.stream = stream
            copy.mux(packet)
    (tmp_path / "c.mp4").write_bytes((tmp_path / "c.mp4").read_bytes().replace(b"Cafe!", b"Caf\xe9!")[:-lost])
    assert "breaks off" in compose(tmp_path / "b.mp4", over=tmp_path / "c.mp4")[0]


def test_over_refuses_what_is_no_video_and_never_replaces_its_input(tmp_path, compose, motion):
    over = write_footage(tmp_path / "a.mp4", plain(GREEN, 2), [0, 1], Fraction(1, 4))
    (tmp_path / "link.mp4").symlink_to(over)
    for output in (over, tmp_path / "link.mp4"):
        with pytest.raises(GlosError, match="would replace the video"):
            save(motion, output, over=over)
    for content in (b"", b"text", over.read_bytes()[:300], b"ffconcat version 1.0\nfile a.mp4\n"):
        (tmp_path / "bad.mp4").write_bytes(content)
        with pytest.raises(GlosError, match=r"bad\.mp4"):
            compose(tmp_path / "b.mp4", over=tmp_path / "bad.mp4")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.mp4", {"background": "transparent"}, "cannot be transparent"),
        ("a.mov", {"background": "rgb(300,0,0)"}, "background cannot be"),
        ("a.mp4", {"size": "1080p"}, "1920x1080"),
        ("a.mp4", {"size": (0, 9)}, "from 16 to"),
        ("a.mp4", {"corner": "top-left"}, "name that video"),
        ("a.mp4", {"over": "none.mp4"}, "no video"),
        ("a.mp4", {"captions": "french"}, "glosses or english"),
        ("a.glb", {"size": "64x64"}, "option of .mp4, .mov"),
    ],
)
def test_refusals(tmp_path, motion, name, options, message):
    with pytest.raises(GlosError, match=message):
        save(motion, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_captions_say_the_glosses_the_sentences_or_the_subtitles(tmp_path, generator, motion):
    glosses = captions_of(True, motion.signs, (), motion.sentences, motion.fps)
    assert [caption.text for caption in glosses] == ["HELLO", "FATHER"]
    assert glosses[0].end == glosses[1].start == motion.signs[1].start / motion.fps
    (sentence,) = captions_of("english", motion.signs, (), motion.sentences, motion.fps)
    assert (sentence.text, sentence.end) == ("Hello, father.", glosses[1].end)
    cues = [Cue("One", 1, 3), Cue("Two", 2, 4), Cue("Three", 6, 7)]
    assert captions_of("english", (), cues, (), 30) == [
        (1, 2, "One"),
        (2, 3, "One Two"),
        (3, 4, "Two"),
        (6, 7, "Three"),
    ]
    with pytest.raises(GlosError, match="no English"):
        save(generator.generate("ME", glosses=True), tmp_path / "a.mp4", captions="english")


def test_long_captions_wrap_and_lose_no_letter():
    text = r"<b>50%{x}</b> \N Łódź 你好 " + "W" * 40 + " and some more words" * 4
    lettering = Lettering([Caption(1, 9, text)], 16, 200)
    pages = list(dict.fromkeys(lettering.text_at(seconds) for seconds in np.arange(1, 9, 0.01)))
    assert "".join("".join(pages).split()) == "".join(text.split())
    assert all(page.count("\n") < 2 and lettering.picture(page).width <= 202 for page in pages)
    assert (lettering.text_at(0.9), lettering.text_at(9), lettering.missing) == ("", "", [])
    assert lettering.picture("你").tobytes() != lettering.picture("好").tobytes()


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920), (640, 640)])
@pytest.mark.parametrize("corner", CORNERS)
def test_captions_keep_clear_of_the_inset(size, corner):
    layout = Layout.of(size, Delivery(corner=corner), is_cut_out=False)
    left, right = (layout.caption_middle + side * layout.caption_width / 2 for side in (-1, 1))
    is_beside = right <= layout.left or left >= layout.left + layout.side
    assert is_beside or not layout.top < layout.caption_bottom < layout.top + layout.side + 0.15 * min(size)
    assert 0 <= left < right <= size[0]


def test_the_time_left_leaves_out_the_start(monkeypatch):
    countdown = progress.Countdown()
    for now, share in ((0, 0), (30, 0.1), (40, 0.2)):
        monkeypatch.setattr(progress.time, "monotonic", lambda now=now: now)
        countdown.update(share)
    assert str(countdown) == "20%, 1 min 20 s left"
