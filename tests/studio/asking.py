"""Requests that the tests of the API share."""

import io
import json

from PIL import Image


def png(pixels, name="photo.png"):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return {"image": (name, stream.getvalue())}


def names(client):
    return [row["name"] for row in client.get("/api/objects").json()]


def teach(client, scene, name):
    drawn = json.dumps([{"name": name, "xyxy": scene.xyxy[1].tolist()}])
    return client.post("/api/teach", files=png(scene.image, "../up.png"), data={"boxes": drawn})


def rename(client, old, new):
    return client.post("/api/rename", json={"name": old, "new_name": new})
