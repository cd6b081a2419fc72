import { describe, expect, test } from 'vitest';
import { shippingCents } from './shipping.js';

describe('shippingCents', () => {
  test('charges for a small order', () => {
    expect(shippingCents(1000, false)).toBe(499);
  });
});
