import { type Environment, readEnvironment, resolveDriver } from '@onedoor/config';
import { type AgentRow, type Definition, type Offer, type RunRow, roomsOfAgent } from '@onedoor/contracts';
import { checkpointOf, type Database, findRow, stepsOfRun } from '@onedoor/db';
import { LRUCache } from 'lru-cache';
import { JOB_RUN_FIELDS, type Job, type PastTurn } from '../protocol.ts';
import { fetchAttachments } from './attachments.ts';
import { type HistoryReader, historyReader } from './history.ts';
import { Names } from './names.ts';
import type { RunnerOptions } from './options.ts';
import { readEarlier } from './transcripts.ts';

const ENVIRONMENT_LIFETIME_MS = 1000;

const BEHIND = 'The tables are behind the log';
const EARLIER = 'Said in this thread before you were brought in:';

function turnOfEarlier({ turn, earlier }: Pick<RunRow, 'turn' | 'earlier'>): PastTurn[] {
  return earlier ? [{ turn: turn - 1, author: 'Onedoor', text: `${EARLIER}\n${earlier}` }] : [];
}

/** Gathers what a turn needs. The first turn of a known agent needs no query. */
export class JobMaker {
  readonly #options: RunnerOptions;
  readonly #names: Names;
  readonly #readHistory: HistoryReader;
  readonly #profiles = new LRUCache<string, { agent: AgentRow; definition: Definition }, Offer>({
    max: 5000,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => this.#readProfile(context),
  });
  readonly #environments = new LRUCache<string, Environment>({
    max: 100,
    ttl: ENVIRONMENT_LIFETIME_MS,
    memoMethod: readEnvironment,
  });

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.#names = new Names(options.platforms);
    this.#readHistory = historyReader(options.db);
  }

  async make(offer: Offer): Promise<{ job: Job; credentials: string[] }> {
    const { run } = offer;
    const { person, asked = { text: '' } } = run;
    const { agent, definition } = await this.#profiles.forceFetch(`${run.agentId}/${run.revision}/${run.definition}`, {
      context: offer,
    });
    const environment = this.#environments.memo(definition.driver.baseDir);
    const { driver, credentials } = await resolveDriver(
      definition.driver,
      run.runsAs,
      environment,
      this.#options.log.secrets,
    );
    const steps = run.steps ? await this.#read(offer, (db) => stepsOfRun(db, run.runId)) : [];
    const past = run.turn > 1 ? await this.#readPast(offer, !!driver.model) : undefined;
    const { attachments, notes } = await fetchAttachments(this.#options, run);
    const earlier = asked.joinsLate ? await this.#earlier(run) : undefined;
    const job: Job = {
      rooms: roomsOfAgent(definition),
      run: Object.fromEntries(JOB_RUN_FIELDS.map((field) => [field, run[field]])) as Job['run'],
      agent: { id: agent.agentId, name: agent.name, owner: run.runsAs, data: agent.data ?? {} },
      sender: { id: person, name: asked.author ?? person, email: person.includes('@') ? person : undefined },
      definition: { driver, approvals: definition.approvals, delegates: definition.delegates },
      text: [await this.#names.resolve(run.to ?? asked.from, asked), ...notes].join('\n\n').trim(),
      attachments,
      history: past?.history ?? [],
      summary: past?.summary,
      steps,
    };
    // An A2A agent keeps its own history, and is sent none.
    if (earlier && driver.a2a) job.text = `${EARLIER}\n${earlier}\n\n${job.text}`;
    else job.history.push(...turnOfEarlier({ turn: run.turn, earlier }));
    return { job, credentials };
  }

  /** Recorded, so that later attempts and turns have it without asking the platform again. */
  async #earlier(run: RunRow): Promise<string> {
    if (run.earlier !== undefined) return run.earlier;
    const { runId, attempt } = run;
    const earlier = await readEarlier(this.#options, this.#names, run);
    if (earlier)
      await this.#options.log.commands.store('coordinator', { body: { type: 'run.brief', runId, attempt, earlier } });
    return earlier;
  }

  async #readProfile(offer: Offer): Promise<{ agent: AgentRow; definition: Definition }> {
    return this.#read(offer, async (db) => {
      const agent = await findRow(db, 'agents', offer.run.agentId);
      const definition = await findRow(db, 'definitions', offer.run.definition);
      if (!agent || !definition) throw new Error(`The agent ${offer.run.agentId} is not in the database`);
      return { agent, definition };
    });
  }

  async #readPast({ run, position }: Offer, summarised: boolean): Promise<Pick<Job, 'history' | 'summary'>> {
    const found = await this.#readHistory({ run, position, summarised });
    if (!found) throw new Error(BEHIND);
    const { runs, summary } = found;
    const turns = runs.map(async ({ turn, person, asked = { text: '' }, response }): Promise<PastTurn> => {
      const text = await this.#names.resolve(run.to ?? asked.from, asked);
      return { turn, author: asked.author ?? person, text, response };
    });
    const history = await Promise.all(turns);
    // A model also gets the files of the latest turn that had any.
    const index = summarised ? runs.findLastIndex(({ asked }) => asked?.files?.length) : -1;
    const filed = history[index];
    if (filed)
      filed.attachments = (await fetchAttachments(this.#options, { ...run, asked: runs[index]?.asked })).attachments;
    history.unshift(...(runs[0] ? turnOfEarlier(runs[0]) : []));
    return { history, summary: summary?.summary };
  }

  /** One connection for the check and the reads, since Postgres can come back from a crash behind where it was. */
  #read<Value>({ position }: Offer, work: (db: Database) => Promise<Value>): Promise<Value> {
    return this.#options.db.connection().execute(async (db) => {
      if ((await checkpointOf(db, 'coordinator')) < position) throw new Error(BEHIND);
      return work(db);
    });
  }
}
