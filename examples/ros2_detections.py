"""A ROS 2 node (Humble or later) that publishes what a model finds as a Detection2DArray.

python examples/ros2_detections.py kitchen.sightword --ros-args -r image:=/camera/image_raw
"""

import sys
from typing import Any

from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

import sightword


def to_message(found: sightword.Detections, header: Any) -> Detection2DArray:
    """``header`` is the image's, so that the detections keep its time and its frame."""
    message = Detection2DArray(header=header)
    # ROS takes Python's own floats and strings, and refuses NumPy's.
    for i, (x0, y0, x1, y1) in enumerate(found.xyxy.tolist()):
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id = str(found.names[i])
        result.hypothesis.score = float(found.scores[i])
        detection = Detection2D(header=header, results=[result])
        # The box is upright whatever the object's angle, so theta stays 0.
        detection.bbox.center.position.x = (x0 + x1) / 2
        detection.bbox.center.position.y = (y0 + y1) / 2
        detection.bbox.size_x, detection.bbox.size_y = x1 - x0, y1 - y0
        if found.tracks is not None:
            detection.id = str(found.tracks[i])
        message.detections.append(detection)
    return message


def main() -> None:
    import rclpy
    from cv_bridge import CvBridge
    from rclpy.qos import QoSProfile, ReliabilityPolicy
    from sensor_msgs.msg import Image

    detector, bridge = sightword.Detector.load(sys.argv[1]), CvBridge()
    rclpy.init()
    node = rclpy.create_node("sightword")
    publisher = node.create_publisher(Detection2DArray, "detections", 10)

    def on_image(image: Image) -> None:
        found = detector.detect(bridge.imgmsg_to_cv2(image, "rgb8"))
        publisher.publish(to_message(found, image.header))

    newest_only = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
    node.create_subscription(Image, "image", on_image, newest_only)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
