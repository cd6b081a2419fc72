import { z } from 'zod';
import type { Models } from '../../llm/models.js';
import { looksSecret } from '../../llm/secrets.js';
import { settled } from './rewrites/code-text.js';
import type { SetUpFactory } from './rewrites/factories.js';
import { takenFor } from './rewrites/factory-names.js';
import { renameColumns } from './rewrites/tables.js';
import { isFreeName } from './rewrites/values.js';
import { definitionOf } from './rewrites/write-factories.js';
import { type Table, writeTables } from './rewrites/write-tables.js';

const ITEMS_PER_QUESTION = 15;

const replySchema = z.object({
  items: z.array(z.object({ id: z.number(), names: z.array(z.string().max(60)), readsBetter: z.boolean() })),
});

/** A model only gives names and vetoes. The code stays the tests' own. Returns the items that it did not veto. */
async function review<Item>(
  models: Models | undefined,
  items: readonly Item[],
  describe: (item: Item) => string | undefined,
  rename: (item: Item, names: string[]) => void,
): Promise<Item[]> {
  const vetoed = new Set<Item>();
  const shown = items.flatMap((item) => {
    const text = models && describe(item);
    return text ? { item, text } : [];
  });
  const batches = Array.from({ length: Math.ceil(shown.length / ITEMS_PER_QUESTION) }, (_, index) =>
    shown.slice(index * ITEMS_PER_QUESTION, (index + 1) * ITEMS_PER_QUESTION),
  );
  const ask = (batch: typeof shown): Promise<z.infer<typeof replySchema> | undefined> | undefined => {
    const material = Object.fromEntries(batch.map(({ text }, index) => [`item ${index + 1}`, text]));
    return models?.ask({ role: 'coordinator', prompt: 'name-fixtures', material, schema: replySchema });
  };
  for (const [index, reply] of (await Promise.all(batches.map(ask))).entries()) {
    for (const { id, names, readsBetter } of reply?.items ?? []) {
      const item = batches[index]?.[id - 1]?.item;
      if (item && readsBetter) rename(item, names);
      else if (item) vetoed.add(item);
    }
  }
  return items.filter((item) => !vetoed.has(item));
}

export function reviewFactories(
  models: Models | undefined,
  factories: readonly SetUpFactory[],
): Promise<SetUpFactory[]> {
  const describe = (factory: SetUpFactory): string | undefined => {
    const [{ isHelper, source }] = factory.sites;
    const titles = factory.sites.map(({ title }) => title).filter(Boolean);
    if (isHelper || looksSecret(source.path)) return undefined;
    return `factory, for the tests:\n${titles.slice(0, 10).join('\n')}\n\n${settled(definitionOf({ ...factory, name: factory.name || 'unnamed' }))}`;
  };
  return review(models, factories, describe, (factory, [name = '']) => {
    if (isFreeName(name, takenFor(factory, factories))) factory.name = name;
  });
}

export function reviewTables(models: Models | undefined, tables: readonly Table[]): Promise<Table[]> {
  const describe = (table: Table): string | undefined =>
    looksSecret(table.source.path)
      ? undefined
      : `table, with the columns ${table.columns.map(({ name }) => name).join(', ')}:\n${settled(writeTables([table])[0]?.text ?? '')}`;
  return review(models, tables, describe, renameColumns);
}
