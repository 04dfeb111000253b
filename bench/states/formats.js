// The wire formats on Node, by the usual library for each.
const { encode, decode } = require("@msgpack/msgpack");
const root = require("protobufjs").loadSync(require.resolve("./world.proto"));

const Snapshot = root.lookupType("world.Snapshot");
const Move = root.lookupType("world.Move");

exports.json = { writeSnapshot: JSON.stringify, readSnapshot: JSON.parse, writeMove: JSON.stringify, readMove: JSON.parse };
exports.msgpack = { writeSnapshot: encode, readSnapshot: decode, writeMove: encode, readMove: decode };
exports.protobuf = {
  writeSnapshot: (snapshot) => Snapshot.encode(snapshot).finish(),
  readSnapshot: (bytes) => Snapshot.decode(bytes),
  writeMove: (move) => Move.encode(move).finish(),
  readMove: (bytes) => Move.decode(bytes),
};
