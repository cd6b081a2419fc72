// What a harness can use, as `apps`.

export { defaultOf } from '../exports.js';
export { installBrowser } from './browser.js';
export { playComponent, withElements } from './component.js';
export { playHook } from './hook.js';
export { playRoute, throughInject, throughSupertest } from './route.js';
