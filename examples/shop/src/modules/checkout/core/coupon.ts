/**
 * The cents that a coupon takes off an order.
 * @example discountCents('WELCOME', 2000) // => 200
 */
export function discountCents(coupon: string, orderCents: number): number {
  if (orderCents < 0) {
    throw new RangeError('the order total cannot be negative');
  }
  if (coupon === 'WELCOME') {
    return Math.round(orderCents / 10);
  }
  if (coupon === 'BULK' && orderCents >= 10000) {
    return 1500;
  }
  return 0;
}
