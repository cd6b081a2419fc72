export interface Item {
  sku: string;
  cents: number;
  quantity: number;
}

export interface Order {
  items: Item[];
  totalCents: number;
}
