import { Video } from "lucide";

import type { Shell } from "../shell";
import { Device, type Tell } from "./device";

const CALIBRATE_MS = 1000;
const UNSEEN_FRAME_MS = 45;

/** Chromium's. Its frames can go straight to a worker. */
declare const MediaStreamTrackProcessor:
  | (new (options: { track: MediaStreamTrack; maxBufferSize: number }) => { readable: ReadableStream<VideoFrame> })
  | undefined;

async function feedFrames(video: HTMLVideoElement, track: MediaStreamTrack, tell: Tell, signal: AbortSignal) {
  if (typeof MediaStreamTrackProcessor !== "undefined") {
    const { readable } = new MediaStreamTrackProcessor({ track, maxBufferSize: 1 });
    tell({ kind: "frames", readable }, readable);
    const calibrate = () =>
      video.requestVideoFrameCallback((_, { captureTime = NaN }) => {
        tell({ kind: "previewed", capturedMs: performance.timeOrigin + captureTime });
        if (!signal.aborted) setTimeout(calibrate, CALIBRATE_MS);
      });
    calibrate();
    return;
  }
  while (!signal.aborted) {
    let waiting: number | undefined;
    const capturedMs = await new Promise<number>((done) => {
      waiting = video.requestVideoFrameCallback?.((nowMs, { captureTime }) => done(captureTime ?? nowMs));
      // That is called only for a picture on the screen, and the preview's panel may be shut.
      setTimeout(() => done(performance.now()), UNSEEN_FRAME_MS);
    });
    if (waiting) video.cancelVideoFrameCallback(waiting);
    if (!video.videoWidth || video.readyState < video.HAVE_CURRENT_DATA) continue;
    const context = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext("2d")!;
    context.drawImage(video, 0, 0);
    const picture = context.canvas.transferToImageBitmap();
    tell({ kind: "picture", picture, ageMs: performance.now() - capturedMs }, picture);
  }
}

/** The browser's camera, lent to `hand_tracker`. It plays in `video`. */
export function camera(shell: Shell, video: HTMLVideoElement): Device {
  const device = new Device(shell, {
    name: "camera",
    icon: Video,
    media: "video",
    wanted: { width: 480, height: 360, frameRate: 30, facingMode: "user" },
    node: "hand_tracker",
    statusTopic: "hands/status",
    messageType: "sensor_msgs/msg/CompressedImage",
    privacy: {
      kept: "Visitors and recordings get your hands' skeletons, not your picture.",
      shared: "Visitors and recordings get your picture too.",
      choice: "Share my picture",
    },
    shareOwn: "hand_tracker.share_picture",
    pump: (stream, tell, signal) => feedFrames(video, stream.getVideoTracks()[0]!, tell, signal),
  });
  Object.assign(video, { muted: true, autoplay: true, playsInline: true, hidden: true });
  device.onStream.add((stream) => Object.assign(video, { srcObject: stream ?? null, hidden: !stream }));
  return device;
}
