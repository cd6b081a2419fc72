export const orderColumns = ['id', 'items', 'total_cents'];
