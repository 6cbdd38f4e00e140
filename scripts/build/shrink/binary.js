// Just enough of the wasm binary format to read and replace function bodies, names and imports.

const CUSTOM = 0;
const IMPORT = 2;
const CODE = 10;
const FUNCTION_NAMES = 1;

/** @typedef {{ body: Buffer, name: string }} WasmFunction */

class Reader {
  at = 0;

  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** An unsigned LEB128 number. */
  number() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes.readUInt8(this.at++);
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }

  /** Bytes that follow their length. */
  sized() {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** Numbered parts, up to the end. */
  *sections() {
    while (this.at < this.bytes.length) yield { id: this.number(), content: this.sized() };
  }
}

/** @param {number} value @returns {Buffer} */
const number = (value) =>
  value < 128 ? Buffer.of(value) : Buffer.of((value % 128) + 128, ...number(value >> 7));
/** @param {Buffer[]} parts */
const sized = (...parts) => Buffer.concat([number(Buffer.concat(parts).length), ...parts]);

/**
 * The module, after `edit` has changed the bodies and names of the functions that it defines.
 * @param {Buffer<ArrayBuffer>} module @param {(functions: WasmFunction[]) => void} edit
 */
export function editFunctions(module, edit) {
  const compiled = new WebAssembly.Module(module);
  const imported = WebAssembly.Module.imports(compiled).filter(({ kind }) => kind === "function");
  const sections = [...new Reader(module.subarray(8)).sections()].filter(({ id }) => id !== CUSTOM);

  const code = new Reader(sections.find(({ id }) => id === CODE)?.content ?? number(0));
  const names = functionNames(compiled);
  const functions = Array.from({ length: code.number() }, (_, index) => ({
    body: code.sized(),
    name: names.get(imported.length + index) ?? "",
  }));
  edit(functions);

  const count = number(functions.length);
  const bodies = Buffer.concat([count, ...functions.map(({ body }) => sized(body))]);
  const named = functions.flatMap(({ name }, index) => [
    number(imported.length + index),
    sized(Buffer.from(name)),
  ]);
  return Buffer.concat([
    module.subarray(0, 8),
    ...sections.flatMap(({ id, content }) => [number(id), sized(id === CODE ? bodies : content)]),
    number(CUSTOM),
    sized(sized(Buffer.from("name")), number(FUNCTION_NAMES), sized(count, ...named)),
  ]);
}

/**
 * The module with other names for its imports, which must all be functions.
 * @param {Buffer} module @param {(from: string, name: string, index: number) => string[]} rename
 */
export function renameImports(module, rename) {
  /** @param {Reader} list */
  function renamed(list) {
    const count = list.number();
    const imports = Array.from({ length: count }, (_, index) => {
      const names = rename(String(list.sized()), String(list.sized()), index);
      const [kind, type] = [list.number(), list.number()];
      return [...names.map((name) => sized(Buffer.from(name))), number(kind), number(type)];
    });
    return sized(number(count), ...imports.flat());
  }
  const sections = [...new Reader(module.subarray(8)).sections()].flatMap(({ id, content }) => [
    number(id),
    id === IMPORT ? renamed(new Reader(content)) : sized(content),
  ]);
  return Buffer.concat([module.subarray(0, 8), ...sections]);
}

/** @param {WebAssembly.Module} compiled @returns {Map<number, string>} */
function functionNames(compiled) {
  const [section = new ArrayBuffer(0)] = WebAssembly.Module.customSections(compiled, "name");
  const parts = [...new Reader(Buffer.from(section)).sections()];
  const list = new Reader(parts.find(({ id }) => id === FUNCTION_NAMES)?.content ?? number(0));
  return new Map(
    Array.from({ length: list.number() }, () => [list.number(), String(list.sized())]),
  );
}
