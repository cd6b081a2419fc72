export { registerHandlers } from './handlers.js';
export { createItemHandler } from './item-handler.js';
export { recover } from './recover.js';
