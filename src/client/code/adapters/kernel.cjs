// Runs a JavaScript or TypeScript context's cells. host.cjs starts it, with a channel of its own.
const modules = require("node:module");
const path = require("node:path");
const url = require("node:url");
const util = require("node:util");
const vm = require("node:vm");

const TABLE_ROWS = 60;
const OWN_FRAME =
  /^evalmachine|^\s+at .*(node:|ext:|kernel\.cjs|evalmachine|\(unknown|Promise \(<)/;
const IMPORT = /\bimport\s*(?:\(|(?:([\w$\s,{}*]+?)\s*from\s*)?(["'][^"'\n]+["']);?)/g;

/** @type {any} */
const globals = globalThis;
const isTypeScript = process.argv[2] === "typescript";
const requireHere = modules.createRequire(path.resolve("cell.js"));
const send = /** @type {(event: object) => void} */ (process.send?.bind(process));
delete process.send;

/** Ends the wait for a cell that is at an `await`. @type {(error: Error) => void} */
let abandon = () => {};
/** Lets a cell run, once the host says that it may. @type {(value?: unknown) => void} */
let proceed = () => {};

/** @param {any} value */
function tableOf(value) {
  const isRecord = (/** @type {any} */ row) => row?.constructor === Object;
  if (!Array.isArray(value) || !value.length || !value.every(isRecord)) return undefined;
  const shown = value.slice(0, TABLE_ROWS);
  const columns = [...new Set(shown.flatMap(Object.keys))];
  const rows = shown.map((row) => columns.map((key) => util.format("%s", row[key] ?? "")));
  if (value.length > TABLE_ROWS)
    rows.push(columns.map((_, index) => (index ? "..." : `(${value.length - TABLE_ROWS} more)`)));
  return [columns, ...rows];
}

/** @param {any} value */
function display(value) {
  if (value === undefined) return;
  /** @type {Record<string, unknown>} */
  const formats = { text: util.inspect(value), table: tableOf(value) };
  const bytes = value instanceof Uint8Array ? Buffer.from(value) : Buffer.of();
  const start = bytes.toString("hex", 0, 4);
  if (start === "89504e47") formats.png = bytes.toString("base64");
  else if (start.startsWith("ffd8ff")) formats.jpeg = bytes.toString("base64");
  else if (typeof value === "string" && /^\s*<svg[\s>]/.test(value)) formats.svg = value;
  else if (Array.isArray(value) || value?.constructor === Object) {
    try {
      formats.json = JSON.stringify(value);
    } catch {
      // It has a cycle or a BigInt, and so only its text.
    }
  }
  send({ type: "result", formats });
}

/**
 * Deno removes types only from a module, so the code becomes the body of a function in one.
 * @param {string} code
 */
async function removeTypesInDeno(code) {
  const source = `export default async function () {${rewriteImports(code)}\n}`;
  const loaded = await import(`data:application/typescript,${encodeURIComponent(source)}`);
  const text = String(loaded.default);
  return text.slice(text.indexOf("{") + 1, -1);
}

/** @param {string} code @returns {Promise<string>} */
async function removeTypes(code) {
  const strip = /** @type {any} */ (modules).stripTypeScriptTypes;
  if (strip) return strip(code, { mode: "transform" });
  if (globals.Deno) return removeTypesInDeno(code);
  let compiler;
  try {
    compiler = requireHere("typescript");
  } catch {
    throw new Error("TypeScript needs Node 22.13, Bun, Deno, or the npm package typescript");
  }
  const options = { target: "esnext", module: "preserve", verbatimModuleSyntax: true };
  return compiler.transpile(code, options);
}

/** @param {string} code */
function parses(code) {
  try {
    return Boolean(new Function(`return async () => {${code}\n}`));
  } catch {
    return false;
  }
}

/** A script cannot import, so that becomes a call. @param {string} code */
function rewriteImports(code) {
  const neutral = code.replace(IMPORT, (text) =>
    (text.endsWith("(") ? "f(" : ";").padEnd(text.length),
  );
  return code.replace(IMPORT, (text, /** @type {string | undefined} */ names, source, at) => {
    // A stray character does no harm in a string or a comment, which must stay as they are.
    const isText = parses(`${neutral.slice(0, at)} @ ${neutral.slice(at)}`);
    if (isText || code[at - 1] === ".") return text;
    if (!source) return "importModule(";
    const loaded = `await importModule(${source})`;
    const bindings = (names?.match(/{[^}]*}|[^,\s][^,]*/g) ?? []).map((part) => {
      if (part.startsWith("*")) return part.replace(/\*\s*as/, "");
      return part.startsWith("{") ? part.replace(/\sas\s/g, ":") : `{default: ${part}}`;
    });
    return bindings.map((binding) => `var ${binding} = ${loaded};`).join("") || `void ${loaded};`;
  });
}

/** @param {string} name */
function importModule(name) {
  // Only Node's own loader finds a package that cannot be required.
  const loader = /** @type {any} */ (vm).constants?.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  const options = { filename: path.resolve("cell.js"), importModuleDynamically: loader };
  if (loader && !globals.Bun && !globals.Deno)
    return vm.runInThisContext("(name) => import(name)", options)(name);
  if (modules.isBuiltin(name) || name.includes(":")) return import(name);
  return import(url.pathToFileURL(requireHere.resolve(name)).href);
}

/** Ctrl-C ends `work` even in a loop. @template T @param {() => T} work @returns {T} */
function interruptibly(work) {
  globals[Symbol.for("cell")] = work;
  return vm.runInThisContext('globalThis[Symbol.for("cell")]()', { breakOnSigint: true });
}

/** @type {any} */
let inspector;
/** @type {string | undefined} */
let globalId;

/**
 * V8's console mode allows `await`, and declaring a name again. The value is boxed, so that a
 * promise stays one.
 * @param {string} code @param {number} count @returns {Promise<{value: unknown} | undefined>}
 */
async function evaluate(code, count) {
  if (/^\s*{[^]*}\s*$/.test(code) && parses(`(${code})`)) code = `(${code})`;
  if (globals.Bun) {
    const options = { loader: isTypeScript ? "ts" : "js", deadCodeElimination: false };
    const plain = rewriteImports(new globals.Bun.Transpiler(options).transformSync(code));
    const script = new globals.Bun.Transpiler({ ...options, replMode: true }).transformSync(plain);
    // Bun crashes if one script of the vm module is interrupted within another.
    return interruptibly(() => globals.eval(script));
  }
  if (!inspector) {
    inspector = new (require("node:inspector").Session)();
    inspector.connect();
  }
  /** @type {(method: string, parameters: object) => Promise<any>} */
  const post = (method, parameters) =>
    new Promise((resolve, reject) => {
      /** @type {(error: unknown, reply: unknown) => unknown} */
      const settle = (error, reply) => (error ? setImmediate(reject, error) : resolve(reply));
      if (method === "Runtime.evaluate")
        interruptibly(() => inspector.post(method, parameters, settle));
      else inspector.post(method, parameters, settle);
    });
  const script = rewriteImports(isTypeScript ? await removeTypes(code) : code);
  const { result, exceptionDetails } = await post("Runtime.evaluate", {
    expression: `${script}\n//# sourceURL=cell-${count}`,
    replMode: true,
    awaitPromise: true,
    objectGroup: "cell",
  });
  globalId ??= (await post("Runtime.evaluate", { expression: "globalThis" })).result.objectId;
  await post("Runtime.callFunctionOn", {
    objectId: globalId,
    functionDeclaration: "function (value) { this._ = value }",
    arguments: [exceptionDetails?.exception ?? result],
  });
  await post("Runtime.releaseObjectGroup", { objectGroup: "cell" });
  if (exceptionDetails) throw globals._;
  return { value: globals._ };
}

/** @param {any} error */
function report(error) {
  const traceback = String(error?.stack ?? util.inspect(error))
    .split("\n")
    .filter((line) => !OWN_FRAME.test(line));
  const message = String(error?.message ?? util.inspect(error));
  send({ type: "error", name: String(error?.name ?? "Error"), message, traceback });
}

Object.assign(globals, { display, importModule, require: requireHere });
process.removeAllListeners("warning");
const interrupt = () => abandon(new Error("the cell was interrupted"));
process.on("SIGINT", interrupt);
process.on("uncaughtException", (error) => console.error(error));
process.on("unhandledRejection", (error) => console.error(error));
process.on("disconnect", () => process.exit());
process.on("message", async (/** @type {any} */ { code, count, interrupted }) => {
  if (code === undefined) return interrupted ? interrupt() : proceed();
  try {
    const abandoned = new Promise((_, reject) => (abandon = reject));
    send({ type: "started" });
    await Promise.race([abandoned, new Promise((resolve) => (proceed = resolve))]);
    display((await Promise.race([abandoned, evaluate(code, count)]))?.value);
  } catch (error) {
    report(error);
  }
  for (const stream of [process.stdout, process.stderr])
    await new Promise((resolve) => stream.write("", resolve));
  send({ type: "done" });
});
