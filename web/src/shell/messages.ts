/** The standard ROS messages that the page reads, as decoded. */

export interface Stamp {
  sec: number;
  nanosec: number;
}

export interface Header {
  stamp: Stamp;
  frame_id: string;
}

export interface Point {
  x: number;
  y: number;
  z: number;
}

export interface Pose {
  position: Point;
  orientation: Point & { w: number };
}

export interface PoseStamped {
  header: Header;
  pose: Pose;
}

export interface Data<T> {
  data: T;
}

export interface JointState {
  header: Header;
  name: string[];
  position: Float64Array;
  velocity: Float64Array;
  effort: Float64Array;
}

export interface Joy {
  header: Header;
  axes: Float32Array;
  buttons: Int32Array;
}

export interface Marker {
  header: Header;
  ns: string;
  id: number;
  type: number;
  action: number;
  pose: Pose;
  scale: Point;
  color: { r: number; g: number; b: number; a: number };
  points: Point[];
  text: string;
  mesh_resource: string;
}

export interface MarkerArray {
  markers: Marker[];
}

export function seconds({ sec, nanosec }: Stamp): number {
  return sec + nanosec * 1e-9;
}
