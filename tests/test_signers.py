"""The built-in signers: their colours, their meshes against the reference surface, and choosing one."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial import KDTree

from glos_core.errors import GlosError
from glos_core.export.delivery import Character
from glos_core.motion.looks import SIGNERS, SKINS
from glos_core.motion.signer import Signer, SignerMesh, signer_mesh
from glos_core.motion.skeleton import JOINT, signer_skeleton
from glos_core.notation.geometry import vertex_normals


def made_of(mesh: SignerMesh, *materials: str) -> np.ndarray:
    """Return a mask, (V,), of these materials' vertices."""
    quads = mesh.quads[np.isin(mesh.material_names[mesh.quad_materials], materials)]
    return np.isin(np.arange(len(mesh.vertices)), quads)


@pytest.fixture(scope="module", params=SIGNERS)
def name(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture(scope="module")
def mesh(name: str) -> SignerMesh:
    return Signer(name).mesh()


def test_hands_and_brows_stand_out_on_every_skin() -> None:
    for signer, skin in product(SIGNERS, SKINS):
        luminances = {
            part: np.dot(look[:3], (0.2126, 0.7152, 0.0722)) for part, look in Signer(signer, skin).looks().items()
        }
        for part, least in (("top", 3), ("brows", 3), ("trim", 2.4)):  # WCAG's contrast ratio; it asks 3 of graphics
            darker, lighter = sorted((luminances["skin"], luminances[part]))
            assert (lighter + 0.05) / (darker + 0.05) >= least, (signer, skin, part)


def test_a_signer_suits_a_game_engine(mesh: SignerMesh) -> None:
    assert 2 * len(mesh.quads) < 45_000
    assert (mesh.weights > 0).sum(1).max() <= 4
    assert np.allclose(mesh.weights.sum(1), 1, atol=1e-5)
    assert mesh.shape_names.tolist() == signer_mesh().shape_names.tolist()
    assert set(mesh.quad_materials) == set(range(len(mesh.material_names)))


def test_signs_touch_a_signer_where_they_touch_the_reference(name: str, mesh: SignerMesh) -> None:
    reference = signer_mesh()
    normals = vertex_normals(reference.vertices, reference.quads)
    x, y, z = (reference.vertices - signer_skeleton().position("left_eye_smplhf") * [0, 1, 1]).T
    hands = reference.weights[:, JOINT["left_index1"] :].sum(1) > 0.3
    face = made_of(reference, "skin") & (z > -0.02) & (y > -0.12) & (y < 0.05) & (normals[:, 2] > 0.3)
    trunk = made_of(reference, "top") & (np.abs(x) < 0.13) & (y > -0.6) & (y < -0.22) & (normals[:, 2] > 0.5)
    shown = mesh.vertices[made_of(mesh, "skin", "creases", "lips", "nails", "top")]
    for part, limit in zip((hands, face, trunk), {"man": (1, 2, 2), "woman": (1, 5, 8)}[name], strict=True):
        offsets = shown[KDTree(shown).query(reference.vertices[part])[1]] - reference.vertices[part]
        assert 1000 * np.abs((offsets * normals[part]).sum(1)).max() <= limit


def test_raised_brows_rise_and_stay_clear_of_the_hair(mesh: SignerMesh) -> None:
    raising = np.isin(mesh.shape_names, ("browInnerUp", "browOuterUpLeft", "browOuterUpRight"))
    raised, brows = mesh.vertices + mesh.shapes[raising].sum(0), made_of(mesh, "brows")
    assert (raised - mesh.vertices)[brows, 1].mean() > 0.005
    assert KDTree(raised[made_of(mesh, "hair", "highlights")]).query(raised[brows])[0].min() > 0.004


def test_a_choice_that_does_not_exist_is_refused() -> None:
    with pytest.raises(GlosError, match="man, woman"):
        Character(signer="../signer").check()
    with pytest.raises(GlosError, match="pale, light"):
        Character(skin="green").check()
    with pytest.raises(GlosError, match="built-in signer"):
        Character(rig="hero.glb", skin="dark").check()
