// The programs of the build that NES_BUILD names, in folders and on ports of their own.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Api } from "./api.js";

export const ROOT = resolve(dirname(fileURLToPath(import.meta.url)), "../../..");
export const BUILD = process.env.NES_BUILD ?? join(ROOT, "build");
export const PATIENCE = 1000 * (process.env.NES_PATIENCE_SECONDS ?? 60);

/** Gives the first result of `look` that is truthy. */
export async function eventually(look, describe = () => String(look)) {
  const deadline = Date.now() + PATIENCE;
  while (Date.now() < deadline) {
    const found = await look();
    if (found) return found;
    await pause(20);
  }
  throw new Error(`This never came true: ${describe()}`);
}

/** Holds one test's files and processes, and clears them away after it. */
export class Site {
  folder = mkdtempSync(join(tmpdir(), "nes-web-"));
  #children = [];

  constructor(test) {
    test.after(async () => {
      for (const child of this.#children.reverse()) await child.end();
      rmSync(this.folder, { recursive: true });
    });
  }

  path(name) {
    return join(this.folder, name);
  }

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  run(program, ...flags) {
    return spawnSync(resolve(BUILD, "bin", program), flags, {
      cwd: this.folder,
      encoding: "utf8",
      timeout: PATIENCE,
    });
  }

  start(program, ...flags) {
    const child = spawn(resolve(BUILD, "bin", program), flags, {
      cwd: this.folder,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const closed = once(child, "close");
    let log = "";
    child.stderr.on("data", (text) => (log += text));
    const started = {
      awaitLog: (pattern) =>
        eventually(
          () => pattern.exec(log),
          () => `${pattern} in\n${log}`,
        ),
      /** Gives the exit status. */
      async end(signal = "SIGTERM") {
        child.kill(signal);
        return (await closed)[0];
      },
    };
    this.#children.push(started);
    return started;
  }
}

/** A coordinator with --http. If it is secure, `api` has an admin's token. */
export class Cluster extends Site {
  static async start(test, { isSecure = false, flags = [], workers = ["edge"] } = {}) {
    const cluster = new Cluster(test);
    cluster.isSecure = isSecure;
    if (isSecure) cluster.run("nebuli", "certs", "certs", "--worker", "edge,cloud,other");
    cluster.coordinator = cluster.start(
      "nes-coordinator",
      "--listen",
      "127.0.0.1:0",
      "--http",
      "0",
      ...cluster.credentials("coordinator"),
      ...flags,
    );
    [, cluster.url] = await cluster.coordinator.awaitLog(/dashboard is at (\S+)\n/);
    [, cluster.address] = await cluster.coordinator.awaitLog(/Listening on (\S+)\.\n/);
    cluster.api = isSecure ? cluster.apiFor(cluster.token("admin")) : new Api(cluster.url);
    for (const name of workers) await cluster.addWorker(name);
    return cluster;
  }

  credentials(holder) {
    return this.isSecure ? ["--credentials", `certs/${holder}`] : [];
  }

  token(role) {
    return this.read(`certs/${role}/token`).trim();
  }

  apiFor(token) {
    return new Api(this.url, { token, ca: this.read("certs/admin/authority.pem") });
  }

  async addWorker(name, ...flags) {
    const worker = this.start(
      "nes-worker",
      "--name",
      name,
      "--coordinator",
      this.address,
      "--threads",
      "2",
      ...this.credentials(`worker-${name}`),
      ...flags,
    );
    await this.coordinator.awaitLog(new RegExp(`Worker \`${name}\` has registered`));
    return worker;
  }
}

/** A source of the numbers below `count`, as the column n. */
export function numbers(count, rate, options = "") {
  return `Generator(generator_schema = 'SEQUENCE INT64 0 ${count} 1', ${options}
                    generator_rate_config = 'emit_rate ${rate}', SCHEMA(n INT64 NOT NULL))`;
}
