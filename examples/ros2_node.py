"""A ROS 2 node (Humble or later) that publishes what a Sightword studio finds in each image.

It needs only ROS's own packages, since the detector runs elsewhere; see docs/robots.md.

python3 ros2_node.py --ros-args -r image:=/camera/image_raw -r camera_info:=/camera/camera_info
"""

import contextlib
import http.client
import json
import math
import os
import urllib.error
import urllib.parse
import urllib.request
import uuid
from typing import Any

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image
from vision_msgs.msg import (
    Detection2D,
    Detection2DArray,
    Detection3D,
    Detection3DArray,
    ObjectHypothesisWithPose,
)

TIMEOUT = 10  # seconds
# The bytes of a pixel, and which of them are red, green and blue.
ENCODINGS = {
    "rgb8": (3, (0, 1, 2)),
    "bgr8": (3, (2, 1, 0)),
    "rgba8": (4, (0, 1, 2)),
    "bgra8": (4, (2, 1, 0)),
    "mono8": (1, (0, 0, 0)),
}


class SightwordNode(Node):
    def __init__(self) -> None:
        super().__init__("sightword")
        url = self.declare_parameter("url", "http://127.0.0.1:8765").value
        self.url = urllib.parse.urljoin(url, "api/detect")
        self.min_score = self.declare_parameter("min_score", 0.5).value
        self.rectified = self.declare_parameter("rectified", False).value
        # An empty list would leave ROS without the parameter's type.
        self.sizes = [size for size in self.declare_parameter("sizes", [""]).value if size]
        self.stream = uuid.uuid4().hex  # under which the server keeps this node's track ids
        self.camera: bytes | None = None
        self.flat = self.create_publisher(Detection2DArray, "detections", 10)
        self.spatial = self.create_publisher(Detection3DArray, "detections_3d", 10)
        # While one image is searched, each newer one replaces the last, so results never lag.
        newest_only = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        self.create_subscription(CameraInfo, "camera_info", self.on_camera_info, newest_only)
        self.create_subscription(Image, "image", self.on_image, newest_only)

    def on_camera_info(self, info: CameraInfo) -> None:
        self.camera = calibration(info, self.rectified)

    def on_image(self, image: Image) -> None:
        fields, files = [("stream", self.stream)], {}
        if self.camera and self.sizes:
            fields += [("size", size) for size in self.sizes]
            files["camera"] = self.camera
        try:
            address = f"{self.url}?min_score={self.min_score}"
            found = post(address, fields, {**files, "image": ppm(image)})["detections"]
        except (OSError, ValueError, http.client.HTTPException) as error:
            self.get_logger().warning(f"image dropped: {error}", throttle_duration_sec=5)
            return
        header = image.header
        flat = [detection_2d(one, header) for one in found]
        self.flat.publish(Detection2DArray(header=header, detections=flat))
        if files:
            spatial = [detection_3d(one, header) for one in found if one.get("position")]
            self.spatial.publish(Detection3DArray(header=header, detections=spatial))


def detection_2d(found: dict[str, Any], header: Any) -> Detection2D:
    message = Detection2D(header=header, results=[hypothesis(found)], id=str(found["track"]))
    box = message.bbox
    if found["angle"] is not None and "outline" in found:
        (x, y), (a, b, c, d) = found["centre"], found["outline"]
        width = (math.dist(a, b) + math.dist(d, c)) / 2
        height = (math.dist(a, d) + math.dist(b, c)) / 2
        box.center.theta = -math.radians(found["angle"])  # ROS turns anticlockwise
    else:
        x0, y0, x1, y1 = found["xyxy"]
        x, y, width, height = (x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0
    # ROS refuses a whole number where it expects a float.
    box.center.position.x, box.center.position.y = float(x), float(y)
    box.size_x, box.size_y = float(width), float(height)
    return message


def detection_3d(found: dict[str, Any], header: Any) -> Detection3D:
    message = Detection3D(header=header, results=[hypothesis(found)], id=str(found["track"]))
    message.bbox.center = message.results[0].pose.pose
    return message


def hypothesis(found: dict[str, Any]) -> ObjectHypothesisWithPose:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = found["name"], float(found["score"])
    if found.get("position"):  # OpenCV's camera frame is ROS's optical frame
        place, turn = result.pose.pose.position, result.pose.pose.orientation
        place.x, place.y, place.z = map(float, found["position"])
        turn.x, turn.y, turn.z, turn.w = map(float, found["rotation"])
    return result


def calibration(info: CameraInfo, rectified: bool) -> bytes | None:
    """As JSON that the API reads; None for a camera that is not calibrated."""
    matrix = [info.p[i] for i in (0, 1, 2, 4, 5, 6, 8, 9, 10)] if rectified else info.k
    if not matrix[0]:
        return None
    camera = {"width": info.width, "height": info.height, "k": list(map(float, matrix)), "d": []}
    if not rectified:
        camera |= {"d": list(map(float, info.d)), "distortion_model": info.distortion_model}
    return json.dumps(camera).encode()


def ppm(image: Image) -> bytes:
    """The image as a PPM file, which takes no library and loses nothing."""
    if image.encoding not in ENCODINGS:
        raise ValueError(f"{image.encoding} is not one of {', '.join(ENCODINGS)}; use image_proc")
    (depth, channels), data = ENCODINGS[image.encoding], bytes(image.data)
    starts = (row * image.step for row in range(image.height))  # rows may be padded
    packed = b"".join(data[start : start + depth * image.width] for start in starts)
    rgb = bytearray(3 * image.width * image.height)
    for colour, channel in enumerate(channels):
        rgb[colour::3] = packed[channel::depth]
    return f"P6 {image.width} {image.height} 255\n".encode() + rgb


def post(address: str, fields: list[tuple[str, str]], files: dict[str, bytes]) -> Any:
    boundary = uuid.uuid4().hex
    parts = [(f'name="{name}"', value.encode()) for name, value in fields]
    parts += [(f'name="{name}"; filename="{name}"', content) for name, content in files.items()]
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + data + b"\r\n"
        for head, data in parts
    )
    headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    if token := os.environ.get("SIGHTWORD_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
    request = urllib.request.Request(address, body + f"--{boundary}--\r\n".encode(), headers)
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as refusal:
        raise ValueError(f"{refusal.code} {refusal.read().decode(errors='replace')}") from refusal


def main() -> None:
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(SightwordNode())
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
