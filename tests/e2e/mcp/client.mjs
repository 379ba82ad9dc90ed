// The official SDK as the client of the command in the arguments. Each line of stdin names a method
// of its Client with its parameters, and each line of stdout is the answer.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

for await (const line of createInterface({ input: process.stdin })) {
  const [method, parameters] = JSON.parse(line);
  const answer = await client[method](parameters).catch((error) => ({ refused: error.code }));
  console.log(JSON.stringify(answer));
}
await client.close();
