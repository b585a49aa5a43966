// Plays a hand with a side pot, knowing nothing of cardspeak but its .proto files.
// Usage: CARDSPEAK_TOKEN=... node out/play.js ADDRESS
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import type { MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";

import type { FactSchema } from "./gen/cardspeak/v1/events_pb.js";
import { Forced, Game, Limit } from "./gen/cardspeak/v1/poker_pb.js";
import { HandService, RefusalSchema } from "./gen/cardspeak/v1/service_pb.js";
import { Move, Phase } from "./gen/cardspeak/v1/state_pb.js";

type Fact = Exclude<MessageInitShape<typeof FactSchema>, { $typeName: string }>;

const client = createClient(HandService, createGrpcTransport({ baseUrl: `http://${process.argv[2]}` }));
const options = { headers: { authorization: `Bearer ${process.env.CARDSPEAK_TOKEN}` } };

const { handId } = await client.startHand(
  {
    requestId: randomUUID(),
    rules: { preset: "online" },
    opening: {
      case: "poker",
      value: {
        players: ["Ann", "Bo", "Cy"],
        stacks: [{ chips: 300n }, { chips: 500n }, { chips: 500n }],
        game: Game.HOLDEM,
        limit: Limit.NO_LIMIT,
        stakes: { smallBlind: 5n, bigBlind: 10n },
      },
    },
  },
  options,
);

function record(kind: Fact["kind"]) {
  return client.record({ requestId: randomUUID(), handId, facts: [{ kind }] }, options);
}

await record({ case: "post", value: { seat: 0, kind: Forced.SMALL_BLIND, amount: 5n } });
await record({ case: "post", value: { seat: 1, kind: Forced.BIG_BLIND, amount: 10n } });
for (const [seat, cards] of ["AsAh", "KsKh", "QsQh"].entries()) {
  await record({ case: "holeCards", value: { seat, cards } });
}

const error = await record({ case: "bet", value: { seat: 2, to: 15n } }).catch(ConnectError.from);
assert(error instanceof ConnectError);
assert.equal(error.code, Code.FailedPrecondition);
const [refusal] = error.findDetails(RefusalSchema);
const raise = refusal.legalActions.find((action) => action.move === Move.RAISE);
assert.deepEqual([refusal.rule, raise?.minTo, raise?.maxTo], ["min-raise", 20n, 500n]);

// From here on, the state says who is to act and what a call costs.
let { state } = await record({ case: "bet", value: { seat: 2, to: raise?.maxTo } });
const streets = ["2c7d9h", "Jd", "3d"];
while (state && state.phase !== Phase.SETTLEMENT) {
  const seat = state.toAct;
  const call = state.legalActions.find((action) => action.move === Move.CALL);
  if (call) {
    ({ state } = await record({ case: "call", value: { seat, amount: call.amount } }));
  } else if (state.phase === Phase.BOARD) {
    ({ state } = await record({ case: "board", value: { cards: streets.shift() } }));
  } else {
    ({ state } = await record({ case: "show", value: { seat } }));
  }
}
await record({ case: "payout", value: { seat: 0, amount: 900n } });
await record({ case: "payout", value: { seat: 1, amount: 400n } });
const { report } = await record({ case: "handClosed", value: {} });

const events = [];
for await (const page of client.subscribe({ handId, after: 0n }, options)) {
  events.push(...page.events.map((event) => event.body.case));
  if (events.includes("receipt")) break;
}
const won = report?.pots.map((pot) => pot.won?.byPlayer);
console.log(JSON.stringify({ handId, verdict: report?.verdict, won, events: events.length }));
process.exit(0);
