import { test } from '@playwright/test';

test.describe('Members', () => {
  test('seed', async ({ page }) => {
    await page.addInitScript('localStorage.invited = true');
    await page.goto('/');
  });
});
