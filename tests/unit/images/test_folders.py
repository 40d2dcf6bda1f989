from deepconvart.images.folders import pictures_in


def found(root, files, links):
    for name in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    for name, target in links.items():
        (root / name).symlink_to(target)
    return [str(path.relative_to(root / "album")) for path in pictures_in(root / "album")]


def test_links_are_followed_once_and_never_upward(tmp_path):
    links = {
        "album/trip": "../elsewhere",
        "album/trip-again": "../elsewhere",
        "album/alias": "real",
        "album/up": "..",
        "album/itself": "itself",
        "album/broken.jpg": "gone.jpg",
        "album/link.jpg": "a.jpg",
        "elsewhere/back": "../album",
    }
    files = ["album/a.jpg", "album/real/b.jpg", "elsewhere/c.jpg", "private/d.jpg"]
    assert found(tmp_path, files, links) == ["a.jpg", "link.jpg", "real/b.jpg", "trip/c.jpg"]


def test_thumbnails_and_deleted_files_are_left_out(tmp_path):
    folders = ["@eaDir/a.jpg", "trip/@eaDir", "#recycle", ".@__thumb", "@Recycle", "$RECYCLE.BIN", "__MACOSX", "@home"]
    files = [f"album/{folder}/b.jpg" for folder in folders]
    assert found(tmp_path, [*files, "album/a.jpg", "album/._a.jpg"], {}) == ["@home/b.jpg", "a.jpg"]
