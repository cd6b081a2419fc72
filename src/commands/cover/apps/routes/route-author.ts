// Tests Express, Fastify and Nest routes by sending them requests.

import type { Field } from '../../../../domain/search/shape.js';
import type { Author } from '../../../../proposal/author.js';
import type { Analysis } from '../../../../search/analysis/signatures.js';
import { parseSource } from '../../../../source/ast.js';
import { type Drive, type Entry, isAskedFor, type Setting, writeWith } from '../drive.js';
import { objectField, optional } from '../fields.js';
import { mainExport } from '../imports.js';
import { entriesOf } from '../take.js';
import { joinPaths, type Route, routesOf } from './find-routes.js';
import { applicationServing, controllerMount, listensOnLoad, type Mount, ownMount } from './mounts.js';
import { requestField } from './request-fields.js';
import { type Endpoint, writeRouteTest } from './route-test.js';

const CLIENTS = {
  express: 'throughSupertest(request, app)',
  nest: 'throughSupertest(request, app.getHttpServer())',
  fastify: 'throughInject(app)',
};

/** The route that makes what this one reads, changes or might find there already. */
function creatorFor(route: Route, routes: readonly Route[]): Route | undefined {
  return routes.find(
    ({ method, path }) =>
      method === 'post' && !path.includes(':') && `${route.path}/`.startsWith(joinPaths(path).replace(/\/?$/, '/')),
  );
}

function factoryFields({ factory }: Mount, analysis: Analysis): Field[] {
  const fields = factory ? analysis.parametersOf(factory.source, factory.node).slice(factory.skipped) : [];
  return fields.filter(({ name }) => !/^_?(done|next)$/.test(name));
}

function entryOf(route: Route, routes: readonly Route[], mount: Mount, { source }: Setting): Entry {
  const endpointOf = ({ method, path }: Route): Endpoint => ({ method, path: joinPaths(mount.prefix, path) });
  const [endpoint, creator] = [endpointOf(route), creatorFor(route, routes)];
  const earlier = creator && endpointOf(creator);
  const sending = [
    CLIENTS[mount.framework],
    JSON.stringify(endpoint),
    'script',
    JSON.stringify(earlier) ?? 'undefined',
  ];
  const args = Array.from({ length: mount.factory?.node.params.length ?? 0 }, (_, index) => `args[${index}]`);
  return {
    group: `${route.method.toUpperCase()} ${endpoint.path}`,
    node: route.node,
    code: `async (script, ...args) => { ${mount.build(args).join(' ')} return playRoute(${sending.join(', ')}); }`,
    parameters: (analysis) => {
      const first =
        creator && earlier
          ? [optional({ ...requestField(analysis, source, creator, earlier.path), name: 'earlier' })]
          : [];
      return [
        objectField('script', [requestField(analysis, source, route, endpoint.path), ...first]),
        ...factoryFields(mount, analysis),
      ];
    },
    effortOf: ({ args }) => entriesOf(args[0]).size,
    write: (take) => writeRouteTest(take, { mount, endpoint, earlier }),
  };
}

function driveOf(mount: Mount, routes: readonly Route[], setting: Setting): Drive {
  const client = mount.framework === 'fastify' ? [] : [mainExport('supertest', 'request', setting.style)];
  const asked = routes.filter(({ node }) => isAskedFor(node, setting));
  return {
    loopback: true,
    effort: mount.framework === 'express' ? 0.06 : 0.03,
    imports: [...client, ...mount.imports, mount.entry],
    opening: ['const { playRoute, throughInject, throughSupertest } = apps;'],
    // A change to a helper or to middleware is reached through the routes.
    entries: (asked.length > 0 ? asked : routes).map((route) => entryOf(route, routes, mount, setting)),
  };
}

function direct(setting: Setting): Drive[] | string {
  const { source, sources, style, files } = setting;
  const all = routesOf(source);
  if (listensOnLoad(source))
    return 'It starts a server when it is imported, so its routes cannot be tested. Export the app, and listen elsewhere.';
  for (const { owner, nest } of all) {
    const own = nest ? controllerMount(source, owner, sources, style) : ownMount(source, owner, style);
    if (!own) continue;
    const needed = { express: ['supertest'], nest: ['supertest', '@nestjs/testing'], fastify: [] }[own.framework];
    const missing = needed.filter((name) => !style.dependsOn(name));
    if (missing.length > 0) return `Its routes need ${missing.join(' and ')}, which the repository does not depend on.`;
    const isPart =
      !nest &&
      own.imports.length > 0 &&
      (own.factory?.node.params.length ?? 0) <= (own.factory?.skipped ?? 0) + Number(own.framework === 'fastify');
    const whole = isPart ? applicationServing(sources, source.path, files, style) : undefined;
    const routes = all.filter((route) => route.owner === owner);
    return [...(whole ? [whole] : []), own].map((mount) => driveOf(mount, routes, setting));
  }
  return [];
}

export const routeAuthor: Author = {
  name: 'routes',
  takes: ({ file }, text) =>
    /express|fastify|@nestjs|\b(app|router|server)\.(get|post|put|patch|delete|route)\b/i.test(text) &&
    routesOf(parseSource(file, text)).length > 0,
  write: (assignment) => writeWith(direct, assignment),
};
