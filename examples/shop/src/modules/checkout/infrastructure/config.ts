export const stockService = 'https://stock.example';
