// Loaded first into each Node process under the permission model, to refuse what that model cannot express.
import files = require('./files.cjs');
import sockets = require('./sockets.cjs');
import modules = require('node:module');

const mounts: { path: string; writable: boolean }[] = JSON.parse(process.env.ASSAYER_MOUNTS ?? '[]');
const mayWrite = files.guardWrites(mounts);
sockets.guardSockets(mayWrite);
modules.syncBuiltinESMExports();
