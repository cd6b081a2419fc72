import { expect, test } from 'vitest';
import { subtotal } from './cart.js';

test('adds up price times quantity', () => {
  const items = [
    { sku: 'tea', cents: 450, quantity: 2 },
    { sku: 'mug', cents: 1200, quantity: 1 },
  ];
  expect(subtotal(items)).toBe(2100);
});
