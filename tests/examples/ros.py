"""ROS 2 without ROS: message classes from the definitions in rosbags, and a stand-in for rclpy."""

import sys
from types import SimpleNamespace

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

# rosbags has ROS's core messages. These are the fields of vision_msgs 4, in Humble and later.
_HEADER, _RESULTS = "std_msgs/Header header", "ObjectHypothesisWithPose[] results"
_VISION_MSGS = {
    "Point2D": ["float64 x", "float64 y"],
    "Pose2D": ["Point2D position", "float64 theta"],
    "BoundingBox2D": ["Pose2D center", "float64 size_x", "float64 size_y"],
    "BoundingBox3D": ["geometry_msgs/Pose center", "geometry_msgs/Vector3 size"],
    "ObjectHypothesis": ["string class_id", "float64 score"],
    "ObjectHypothesisWithPose": [
        "ObjectHypothesis hypothesis",
        "geometry_msgs/PoseWithCovariance pose",
    ],
    "Detection2D": [_HEADER, _RESULTS, "BoundingBox2D bbox", "string id"],
    "Detection3D": [_HEADER, _RESULTS, "BoundingBox3D bbox", "string id"],
    "Detection2DArray": [_HEADER, "Detection2D[] detections"],
    "Detection3DArray": [_HEADER, "Detection3D[] detections"],
}
STORE = get_typestore(Stores.ROS2_HUMBLE)
for _name, _fields in _VISION_MSGS.items():
    STORE.register(get_types_from_msg("\n".join(_fields), f"vision_msgs/msg/{_name}"))


def message_class(name):
    """Like the classes that ROS generates: with defaults, and only its own fields and types."""
    fields = dict(STORE.fielddefs[name][1])

    class Message:
        __msgtype__ = name

        def __init__(self, **values):
            vars(self).update({field: _default(*kind) for field, kind in fields.items()})
            for field, value in values.items():
                setattr(self, field, value)

        def __setattr__(self, field, value):
            assert _kind(value) == _kind(vars(self)[field]), f"{name}.{field} = {value!r}"
            vars(self)[field] = value

    return Message


def _kind(value):
    return getattr(value, "__msgtype__", type(value))


def _default(node, detail):
    if node == Nodetype.NAME:
        return message_class(detail)()
    if node == Nodetype.BASE:
        return {"string": "", "float64": 0.0, "bool": False}.get(detail[0], 0)
    (inner, element), length = detail
    return np.zeros(length, element[0]) if inner == Nodetype.BASE else []


def over_the_wire(message):
    name = message.__msgtype__
    return STORE.deserialize_cdr(STORE.serialize_cdr(message, name), name)


def install(monkeypatch, parameters):
    """Make ROS's modules importable. A node keeps its ``topics``, ``sent`` and ``warnings``."""

    class Node:
        def __init__(self, name):
            self.topics, self.sent, self.warnings = {}, {}, []

        def declare_parameter(self, name, default):
            value = parameters.get(name, default)
            assert type(value) is type(default)
            return SimpleNamespace(value=value)

        def create_publisher(self, kind, topic, depth):
            def publish(message):
                assert isinstance(message, kind)
                self.sent.setdefault(topic, []).append(over_the_wire(message))

            return SimpleNamespace(publish=publish)

        def create_subscription(self, kind, topic, callback, qos):
            deliver = lambda message: callback(over_the_wire(message))  # noqa: E731
            self.topics[topic] = SimpleNamespace(deliver=deliver, qos=qos)

        def get_logger(self):
            return SimpleNamespace(warning=lambda text, **options: self.warnings.append(text))

    def messages(package, names):
        return {name: message_class(f"{package}/msg/{name}") for name in names}

    policies = SimpleNamespace(BEST_EFFORT="best effort")
    modules = {
        "rclpy": {},
        "rclpy.executors": {"ExternalShutdownException": Exception},
        "rclpy.node": {"Node": Node},
        "rclpy.qos": {"QoSProfile": dict, "ReliabilityPolicy": policies},
        "sensor_msgs.msg": messages("sensor_msgs", ["CameraInfo", "Image"]),
        "vision_msgs.msg": messages("vision_msgs", _VISION_MSGS),
    }
    for name, contents in modules.items():
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(**contents))
