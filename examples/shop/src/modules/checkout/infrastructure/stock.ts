import { stockService } from './config.js';

export async function isInStock(sku: string): Promise<boolean> {
  const response = await fetch(`${stockService}/items/${sku}`);
  if (!response.ok) {
    throw new Error(`the stock service answered ${response.status}`);
  }
  const { available } = (await response.json()) as { available: number };
  return available > 0;
}
