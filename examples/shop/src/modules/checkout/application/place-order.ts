import { subtotal } from '../core/cart.js';
import { shippingCents } from '../core/shipping.js';
import type { Item, Order } from '../core/types.js';

export interface OrderStore {
  save(order: Order): Promise<string>;
}

export async function placeOrder(store: OrderStore, items: Item[]): Promise<string> {
  if (items.length === 0) {
    throw new Error('the cart is empty');
  }
  const cents = subtotal(items);
  return store.save({ items, totalCents: cents + shippingCents(cents, false) });
}
