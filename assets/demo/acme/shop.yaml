id: acme
name: Acme Outfitters
currency: usd
country: US
seller:
  legal_name: Acme Outfitters LLC
  address: { line_one: 100 Trailhead Way, city: Truckee, state: CA, postal_code: "96161" }
  email: help@acme.example
brand:
  color: "#1f6f4a"
links:
  terms_of_use: https://acme.example/terms
  privacy_policy: https://acme.example/privacy
  return_policy: https://acme.example/returns
feeds:
  product_url: https://acme.example/products/{group_id}
  image_url: https://acme.example/images/{id}.jpg
tax:
  rates:
    - { country: US, state: CA, percent: "8.25", name: Sales tax }
    - { country: US, state: NY, percent: "8.875", name: Sales tax, on_shipping: true }
    - { country: US, state: WA, percent: "10.35", name: Sales tax, on_shipping: true }
shipping:
  - { id: standard, title: Standard, carrier: USPS, amount: 500, countries: [US], days: [3, 5] }
  - { id: express, title: Express, carrier: UPS, amount: 1500, countries: [US], days: [1, 2] }
  - { id: canada, title: Canada, carrier: USPS, amount: 2000, countries: [CA], days: [6, 10] }
discounts:
  - { code: SAVE25, name: 25% off, percent: "25", max_uses: 100 }
  - { name: Free shipping over $200, free_shipping: true, min_subtotal: 20000 }
marketing_consent:
  - { channel: email, text: Email me about new gear from Acme Outfitters }
