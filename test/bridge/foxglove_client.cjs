// Drives a bridge with Foxglove's own client and decoders, and prints what they made of it as JSON.
const { FoxgloveClient } = require("@foxglove/ws-protocol");
const { parse } = require("@foxglove/rosmsg");
const { MessageReader, MessageWriter } = require("@foxglove/rosmsg2-serialization");
const WebSocket = require("ws");

const [url, ...topics] = process.argv.slice(2);
const client = new FoxgloveClient({ ws: new WebSocket(url, [FoxgloveClient.SUPPORTED_SUBPROTOCOL]) });
const definition = (schema) => parse(schema, { ros2: true });
const next = (event, matches = () => true) =>
  new Promise((resolve) => client.on(event, (value) => matches(value) && resolve(value)));
const fail = (error) => {
  console.error(error);
  process.exit(1);
};
client.on("error", fail);
client.on("status", fail);
client.on("serviceCallFailure", fail);

async function watch(channel, matches = () => true) {
  const reader = channel.encoding === "cdr" && new MessageReader(definition(channel.schema));
  const read = (data) => (reader ? reader.readMessage(data) : JSON.parse(new TextDecoder().decode(data)));
  const id = client.subscribe(channel.id);
  const { data } = await next("message", (event) => event.subscriptionId === id && matches(read(event.data)));
  client.unsubscribe(id);
  return read(data);
}

async function main() {
  const [channels, [stop], time] = await Promise.all([next("advertise"), next("advertiseServices"), next("time")]);
  const channel = (topic) => channels.find((each) => each.topic === topic);
  channels.filter((each) => each.encoding === "cdr").forEach((each) => definition(each.schema));

  const { topic, schemaName, schema } = channel("/joint_trajectory");
  const point = { positions: [0.75], time_from_start: { sec: 0, nanosec: 3e8 } };
  const goal = new MessageWriter(definition(schema)).writeMessage({ joint_names: ["slide"], points: [point] });
  client.sendMessage(client.advertise({ topic, schemaName, encoding: "cdr" }), goal);
  await watch(channel("/joint_states"), (state) => Math.abs(state.position[0] - 0.75) < 1e-5);

  const request = new MessageWriter(definition(stop.request.schema)).writeMessage({});
  const data = new DataView(request.buffer, request.byteOffset, request.byteLength);
  client.sendServiceCallRequest({ serviceId: stop.id, callId: 1, encoding: "cdr", data });
  const response = await next("serviceCallResponse");
  client.setParameters([{ name: "/physics_sim.time_scale", value: 2 }], "set");
  const { parameters } = await next("parameterValues");

  const seen = { time: time.timestamp, parameters };
  seen.stop = new MessageReader(definition(stop.response.schema)).readMessage(response.data);
  for (const name of topics) seen[name] = await watch(channel(name));
  const plain = (_, value) => (ArrayBuffer.isView(value) ? [...value] : typeof value === "bigint" ? Number(value) : value);
  console.log(JSON.stringify(seen, plain));
  client.close();
}
main().catch(fail);
