import type { Author } from '../../proposal/author.js';
import { reactAuthor } from './apps/react/react-author.js';
import { routeAuthor } from './apps/routes/route-author.js';
import { searchAuthor } from './search/search-author.js';

/** The authors that need no model. They work side by side, before any model is asked. */
export const AUTHORS: readonly Author[] = [searchAuthor, reactAuthor, routeAuthor];
