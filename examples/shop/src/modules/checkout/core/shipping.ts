/** Shipping is free from 5000 cents up. Express delivery always costs 1500 cents. */
export function shippingCents(orderCents: number, express: boolean): number {
  if (express) {
    return 1500;
  }
  if (orderCents >= 5000) {
    return 0;
  }
  return 499;
}
