"""Builds and finds the images that sandboxes start from. Each is tagged by a hash of what went into it."""

import contextlib
import io
import re
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from docker.errors import APIError, ImageNotFound, NotFound

from modernize.formats.entries import Entries, Entry
from modernize.formats.errors import last_lines
from modernize.sandboxes import cache
from modernize.sandboxes.backend import DOCKERFILES, RUNNERS, Progress, host_certificates, network_settings
from modernize.sandboxes.claims import scratch_folder
from modernize.sandboxes.docker_engine import Engine
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.trees import Tree, key_of, read_folder, write_entries

LABEL = "modernize"
RUN_LABEL = "modernize.run"
"""Names the claim of the run that made a container."""


def _as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def _network_arguments() -> dict[str, str]:
    """A Dockerfile's ARG has one spelling, in capitals. npm's own is in small letters, and apt reads no other."""
    settings = network_settings()
    return {spell(name): value for name, value in settings.items() for spell in (str.upper, str.lower)} | settings


class Images:
    """The images of one engine."""

    def __init__(self, engine: Engine, progress: Progress, run: str) -> None:
        self._copy_labels = {LABEL: "copy", RUN_LABEL: run}
        self._api = engine.api
        self._logins = engine.logins
        self._progress = progress

    def _id_of(self, name: str) -> str:
        return str(self._api.inspect_image(name)["Id"])  # type: ignore[no-untyped-call]

    def _find(self, name: str) -> str | None:
        try:
            return self._id_of(name)
        except ImageNotFound:
            return None

    def pulled(self, name: str) -> str:
        """The id of a user's image."""
        try:
            if not self._find(name):
                for event in self._api.pull(name, stream=True, decode=True):
                    self._progress(f"Pulling {name}", event.get("status", ""))
            return self._id_of(name)
        except APIError as problem:
            raise SandboxError(
                f"The image {name} is not on this machine and cannot be pulled: {problem.explanation}. "
                f"Check its name, or pull or build it yourself.{self._logins.advice()}"
            ) from None

    def built(
        self, dockerfile: str, title: str, arguments: Mapping[str, str], more_files: Entries | None = None
    ) -> str:
        """The id of the image that one of our Dockerfiles makes."""
        name = f"{dockerfile}.Dockerfile"
        everything = read_folder(DOCKERFILES)
        recipe = everything[name].content.decode()
        copied = {word.strip("/") for line in re.findall(r"^COPY (.*) \S+$", recipe, re.M) for word in line.split()}
        context = {path: entry for path, entry in everything.items() if path == name or path.split("/")[0] in copied}
        context |= more_files or {}
        key = cache.digest(key_of(context), repr(sorted(arguments.items())))
        tag = f"modernize-{dockerfile}:{key[:16]}"
        with cache.lock("images", key):
            if not self._find(tag):
                context["ca.crt"] = Entry(host_certificates())
                self._build(f"Building the image for {title}", name, tag, arguments, context)
        return self._id_of(tag)

    def _build(self, task: str, dockerfile: str, tag: str, arguments: Mapping[str, str], context: Entries) -> None:
        self._progress(task, "")
        log = ""
        with scratch_folder() as folder:
            with cache.writing_the_cache():
                write_entries(context, folder)
            for event in self._api.build(
                path=str(folder),
                dockerfile=dockerfile,
                tag=tag,
                buildargs={**_network_arguments(), **arguments},
                labels={LABEL: "image"},
                network_mode="host",  # An engine may have no bridge, and a proxy may listen on loopback.
                rm=True,
                forcerm=True,
                decode=True,
            ):
                log += event.get("stream", "")
                if "error" in event:
                    raise SandboxError(
                        f"{task} failed: {event['error']}\n{last_lines(log, 12)}\n"
                        f"Behind a proxy, set HTTPS_PROXY, and SSL_CERT_FILE to its certificate.{self._logins.advice()}"
                    )
                self._progress(task, last_lines(event.get("stream", ""), 1))

    def compile_runner(self, sources: Entries, into: Path) -> None:
        image = self.built(
            "runner", "the runner", {}, {f"{RUNNERS.name}/{name}": entry for name, entry in sources.items()}
        )
        container = self._api.create_container(image, ["true"], labels=self._copy_labels)
        try:
            chunks, _ = self._api.get_archive(container, "/out/.")
            with tarfile.open(fileobj=io.BytesIO(b"".join(chunks))) as archive:
                for member in archive:
                    if member.isfile() and (content := archive.extractfile(member)):
                        write_entries({Path(member.name).name: Entry(content.read(), Entry().mode | 0o111)}, into)
        finally:
            self._api.remove_container(container, force=True)

    def texts_in(self, image: str, paths: Sequence[str]) -> str:
        """The content of those of the files that the image has."""
        container = self._api.create_container(image, ["true"], labels=self._copy_labels)
        texts = []
        try:
            for path in paths:
                with contextlib.suppress(NotFound):
                    chunks, _ = self._api.get_archive(container, path)
                    with tarfile.open(fileobj=io.BytesIO(b"".join(chunks))) as archive:
                        files = (archive.extractfile(member) for member in archive if member.isfile())
                        texts += [file.read().decode(errors="replace") for file in files if file]
        finally:
            self._api.remove_container(container, force=True)
        return "\n".join(texts)

    def with_trees(self, image: str, trees: Sequence[Tree]) -> str:
        """The image with a layer for each tree. It is slower than mounting them, and works on any engine."""
        if not trees:
            return image
        key = cache.digest(image, *(tree.key + tree.mount for tree in trees))
        tag = f"modernize-code:{key[:16]}"
        with cache.lock("images", key):
            if not self._find(tag):
                self._add_layer(self.with_trees(image, trees[:-1]), trees[-1], tag)
        return tag

    def _add_layer(self, image: str, tree: Tree, tag: str) -> None:
        container = self._api.create_container(image, ["true"], labels=self._copy_labels, use_config_proxy=False)
        try:
            with tempfile.TemporaryFile() as file:
                with tarfile.open(fileobj=file, mode="w") as archive:
                    archive.add(tree.folder, tree.mount.lstrip("/"), filter=_as_root)
                file.seek(0)
                self._api.put_archive(container, "/", file)
            repository, _, version = tag.partition(":")
            # Podman reads `changes`, and not `conf`.
            self._api.commit(
                container, repository, version, changes=f"LABEL {LABEL}=image", conf={"Labels": {RUN_LABEL: ""}}
            )
        finally:
            self._api.remove_container(container, force=True, v=True)
