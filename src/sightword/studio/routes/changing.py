"""The routes that change the model."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Annotated

from fastapi import APIRouter, Form, Query, UploadFile
from pydantic import ConfigDict, Field, TypeAdapter

from sightword.studio.editing import Drawing, Editor
from sightword.studio.project import Project
from sightword.studio.routes.common import CORNERS, Corners, Key, Picture, in_turn
from sightword.studio.schemas import Box, Renaming, Status
from sightword.studio.uploads import read_upload

_BOXES: TypeAdapter[list[Box]] = TypeAdapter(
    Annotated[list[Box], Field(min_length=1, max_length=1000)], config=ConfigDict(title="boxes")
)


def routes(project: Project, writer: Executor) -> APIRouter:
    router = APIRouter(tags=["Teach"])

    async def change(action: str, edit: Callable[[Editor], None], key: str | None) -> Status:
        return await in_turn(project, writer, lambda: project.change(action, edit, key))

    async def learn(image: UploadFile, boxes: list[Box], key: str | None) -> Status:
        def edit(editor: Editor) -> None:
            editor.teach([Drawing(read_upload(image.file), boxes)])

        return await change(_described(boxes), edit, key)

    @router.post("/teach")
    async def teach(
        image: Picture,
        boxes: Annotated[
            str,
            Form(
                description='JSON: `[{"name": "mug", "xyxy": [10, 20, 110, 140]}]`. A box may also '
                'have `"replaces": LESSON`, and `"kind": "rejection"` if it is a false alarm.'
            ),
        ],
        key: Key = None,
    ) -> Status:
        """Learn new objects, or more views of known ones. It replies when the model is saved.

        A box replaces an earlier one in the same place, unless that is sent again with it.
        """
        return await learn(image, _BOXES.validate_json(boxes), key)

    @router.post("/reject")
    async def reject(
        image: Picture,
        name: Annotated[str, Form(description="The object that was wrongly reported.")],
        xyxy: Corners,
        key: Key = None,
    ) -> Status:
        """Learn that a box is a false alarm, so that it stops."""
        # A model from elsewhere may have a name that could not be given here.
        box = Box.model_construct(name=name, xyxy=CORNERS.validate_json(xyxy), kind="rejection")
        return await learn(image, [box], key)

    @router.post("/rename")
    async def rename(renaming: Renaming, key: Key = None) -> Status:
        """Give an object another name."""
        old, new, merge = renaming.name, renaming.new_name, renaming.merge
        action = f"Merge {old} into {new}" if merge else f"Rename {old} to {new}"
        return await change(action, lambda editor: editor.rename(old, new, merge), key)

    @router.delete("/objects")
    async def remove(
        name: Annotated[str, Query(description="The object.")], key: Key = None
    ) -> Status:
        """Forget an object, and its boxes."""
        return await change(f"Remove {name}", lambda editor: editor.remove(name), key)

    @router.delete("/lessons/{lesson}")
    async def forget(lesson: str, key: Key = None) -> Status:
        """Forget one view or false alarm. An object goes with its last view."""
        names = {known.id: known.name for known in project.now.detector.lessons}
        action = f"Delete a box of {names[lesson]}" if lesson in names else "Delete a box"
        return await change(action, lambda editor: editor.forget([lesson]), key)

    @router.delete("/photos/{photo}")
    async def forget_photo(photo: str, key: Key = None) -> Status:
        """Forget a photo, and all that was taught from it."""
        return await change("Remove a photo", lambda editor: editor.forget_photo(photo), key)

    @router.post("/undo")
    async def undo(key: Key = None) -> Status:
        """Take back the last change, also after a restart."""
        return await in_turn(project, writer, lambda: project.undo(key))

    @router.post("/redo")
    async def redo(key: Key = None) -> Status:
        """Make again the change that was last taken back."""
        return await in_turn(project, writer, lambda: project.redo(key))

    return router


def _described(boxes: Sequence[Box]) -> str:
    names = ", ".join(dict.fromkeys(box.name for box in boxes))
    if all(box.replaces for box in boxes):
        return f"Correct {names}"
    return f"Teach {names}" if any(b.kind == "view" for b in boxes) else f"Mark a false {names}"
